// Teams of lanes within a warp, and atomics on the types that the steps use.
#pragma once
#include <bit>

#include "kernels/common/kmeans/reference.hpp"

namespace tessera::kernels::cuda {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned whole_warp = ~0U;

__device__ inline int lane_id() { return static_cast<int>(threadIdx.x % warp_lanes); }
__device__ inline index_t grid_thread() { return index_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline index_t grid_threads() { return index_t{gridDim.x} * blockDim.x; }

/// Returns the size of the narrowest team that has a lane for each of `items`, at most a warp.
inline int lanes_for(int items) {
  return static_cast<int>(std::bit_ceil<unsigned>(std::min(items, int{warp_lanes})));
}

/// `size` neighbouring lanes, a power of two, that work on one item.
struct lane_team {
  int size;

  __device__ int lane() const { return static_cast<int>(threadIdx.x) & (size - 1); }
  __device__ unsigned mask() const { return whole_warp >> (warp_lanes - size) << (lane_id() - lane()); }

  /// Calls `f(item)` for this team's items in a grid-stride loop.
  template <class F>
  __device__ void for_items(int count, F f) const {
    const int shift = __ffs(size) - 1;
    for (index_t item = grid_thread() >> shift; item < count; item += grid_threads() >> shift)
      f(static_cast<int>(item));
  }

  /// Reduces by a butterfly, so every lane gets the result. With `+` its order is that of `fold`.
  template <class T, class Combine>
  __device__ T reduce(T value, Combine combine) const {
    for (int step = size / 2; step > 0; step /= 2)
      value = combine(value, __shfl_xor_sync(mask(), value, step));
    return value;
  }
  template <class T>
  __device__ T sum(T value) const {
    return reduce(value, [](T a, T b) { return a + b; });
  }
  template <class T>
  __device__ T max(T value) const {
    return reduce(value, [](T a, T b) { return a > b ? a : b; });
  }
  template <class T>
  __device__ T min(T value) const {
    return reduce(value, [](T a, T b) { return a < b ? a : b; });
  }
};

__device__ inline lane_team warp() { return {warp_lanes}; }

/// Each lane computes one partial sum of the reference distance.
struct distance_team : lane_team {
  constexpr distance_team() : lane_team{partial_sums} {}
  /// Leaves out the lanes that narrow rows do not need, which would only add zeros.
  explicit distance_team(int columns) : lane_team{std::min(lanes_for(columns), int{partial_sums})} {}

  template <class Step, class Join>
  __device__ double fold_columns(int columns, Step step, Join join) const {
    double partial = 0;
#pragma unroll 4
    for (int j = lane(); j < columns; j += partial_sums) partial = step(partial, j);
    return reduce(partial, join);
  }
};

/// Returns how many lower lanes have their bit in `ballot`.
__device__ inline int rank_in(unsigned ballot) { return __popc(ballot & ((1U << lane_id()) - 1)); }

/// Appends the item of each lane that `wants` to, with one atomic for the warp. The whole warp calls this.
template <class T>
__device__ void warp_append(T* list, int* count, bool wants, T item) {
  const unsigned ballot = __ballot_sync(whole_warp, wants);
  if (ballot == 0) return;
  int start = 0;
  if (lane_id() == 0) start = atomicAdd(count, __popc(ballot));
  start = __shfl_sync(whole_warp, start, 0);
  if (wants) list[start + rank_in(ballot)] = item;
}

/// Does the same with one atomic for the block, since all blocks contend for it. The whole block calls this.
template <class T>
__device__ void block_append(T* list, int* count, bool wants, T item) {
  __shared__ int next;
  const int total = __syncthreads_count(wants);  // also: the last call has finished with `next`
  if (total == 0) return;
  if (threadIdx.x == 0) next = atomicAdd(count, total);
  __syncthreads();
  warp_append(list, &next, wants, item);
}

__device__ inline std::int64_t atomic_add(std::int64_t* to, std::int64_t value) {
  return static_cast<std::int64_t>(atomicAdd(reinterpret_cast<unsigned long long*>(to), value));
}
__device__ inline void atomic_or(std::int64_t* to, std::int64_t value) {
  atomicOr(reinterpret_cast<unsigned long long*>(to), value);
}
__device__ inline void atomic_min(std::int64_t* to, std::int64_t value) {
  atomicMin(reinterpret_cast<long long*>(to), value);
}
__device__ inline void atomic_max(std::int64_t* to, std::int64_t value) {
  atomicMax(reinterpret_cast<long long*>(to), value);
}

/// An atomic maximum: non-negative floats order as their bits do. Reading first spares most atomics. In PTX a
/// volatile load is a relaxed atomic one, which spares the seconds that <cuda/atomic> takes to compile.
__device__ inline void raise_to(float* to, float value) {
  if (value > *static_cast<volatile float*>(to)) atomicMax(reinterpret_cast<int*>(to), __float_as_int(value));
}
__device__ inline void raise_to(double* to, double value) {
  if (value > *static_cast<volatile double*>(to))
    atomic_max(reinterpret_cast<std::int64_t*>(to), bits_of(value));
}

}  // namespace tessera::kernels::cuda
