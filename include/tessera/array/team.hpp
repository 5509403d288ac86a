#pragma once
#include <cstddef>
#include <type_traits>

#include <tessera/array/tile.hpp>

namespace tessera {

/// The most threads in a team.
inline constexpr int max_team_size = 256;

/// The scratch bytes that `team::scratch<T>(count)` takes.
template <class T>
TESSERA_HOST_DEVICE constexpr std::size_t scratch_size(index_t count) {
  return (count * sizeof(T) + 63) / 64 * 64;
}

namespace detail {
[[noreturn]] void refuse_scratch(std::size_t needed, std::size_t declared);
}

/// The threads that own one tile: a thread block on a GPU, and a single thread on the CPU.
/// Every member must make the same calls. Only `sync` and the reductions are barriers.
class team {
 public:
  TESSERA_DEVICE_INLINE team(std::byte* scratch, std::size_t bytes) : scratch_(scratch), capacity_(bytes) {}

#ifdef __CUDA_ARCH__
  /// This thread's number, from 0 to `size() - 1`.
  __device__ static int member() { return threadIdx.x; }
  __device__ static int size() { return blockDim.x; }
  /// Waits for all members, and makes their writes visible to each other.
  __device__ static void sync() { __syncthreads(); }
  /// Adds to a counter that other members may be adding to.
  __device__ static void atomic_add(int& counter, int amount) { atomicAdd(&counter, amount); }
#else
  TESSERA_DEVICE_INLINE static int member() { return 0; }
  TESSERA_DEVICE_INLINE static int size() { return 1; }
  TESSERA_DEVICE_INLINE static void sync() {}
  TESSERA_DEVICE_INLINE static void atomic_add(int& counter, int amount) { counter += amount; }
#endif

  /// The next `count` elements of the uninitialised memory that the members share.
  /// Going beyond `tile_options::scratch_bytes` throws on the CPU, and aborts the kernel on a GPU.
  template <class T>
  TESSERA_DEVICE_INLINE T* scratch(index_t count) {
    T* first = reinterpret_cast<T*>(scratch_ + used_);
    used_ += scratch_size<T>(count);
#ifdef __CUDA_ARCH__
    if (used_ > capacity_) __trap();
#else
    if (used_ > capacity_) detail::refuse_scratch(used_, capacity_);
#endif
    return first;
  }

  /// Calls `f(i)` for each i below `count`, each on one member.
  template <class F>
  TESSERA_DEVICE_INLINE static void for_each(int count, F f) {
    TESSERA_DEVICE_UNROLL(1)
    for (int i = member(); i < count; i += size()) f(i);
  }

  /// Calls `f(i, j, ...)` for each index in `shape`, each on one member.
  template <int Rank, class F>
  TESSERA_DEVICE_INLINE static void for_each(const per_axis<int, Rank>& shape, F f) {
#ifdef __CUDA_ARCH__
    share_columns(shape, [&](per_axis<int, Rank> at, int rows, int step) {
#pragma unroll 1
      for (; at[0] < rows; at[0] += step) detail::call_at(f, at);
    });
#else
    nested_loops(shape, f);
#endif
  }

  /// Sets `out(i, j, ...) = f(i, j, ...)` everywhere in `out`, which `f` must not read.
  /// That lets a GPU thread keep several loads in flight, so it is the fast way to stream a tile.
  template <class T, int Rank, class F>
  TESSERA_DEVICE_INLINE static void fill(const tile<T, Rank>& out, F f) {
#ifdef __CUDA_ARCH__
    constexpr int in_flight = 4;
    share_columns(out.shape, [&](per_axis<int, Rank> at, int rows, int step) {
#pragma unroll 1
      while (at[0] < rows - (in_flight - 1) * step) {
        detail::slot<T> values[in_flight];
        T* const first = &detail::call_at(out, at);
#pragma unroll
        for (int i = 0; i < in_flight; ++i, at[0] += step) values[i].value = detail::call_at(f, at);
#pragma unroll
        for (int i = 0; i < in_flight; ++i) first[i * (step * out.strides[0])] = values[i].value;
      }
#pragma unroll 1
      for (; at[0] < rows; at[0] += step) detail::call_at(out, at) = detail::call_at(f, at);
    });
#else
    constexpr int last = Rank > 0 ? Rank - 1 : 0;
    if (out.strides[last] != 1) return fill_in_order(out, f);
    tile<T, Rank> rows = out;
    rows.strides[last] = 1;  // a constant lets the loop vectorise
    fill_in_order(rows, f);
#endif
  }

  /// Combines `f(i, j, ...)` over `shape`, which must not be empty, and returns the result to every member.
  /// The order depends on the shape alone, so floats give the same bits on every device.
  template <int Rank, class F, class Combine>
  TESSERA_DEVICE_INLINE static auto reduce(const per_axis<int, Rank>& shape, F f, Combine combine) {
    using value = std::remove_cvref_t<decltype(detail::call_at(f, shape))>;
    // Element e goes to strand e % strands; a tree then joins the strands.
    constexpr int strands = max_team_size;
    const index_t count = shape.product();
    const int used = detail::least<index_t>(count, strands);
#ifdef __CUDA_ARCH__
    __shared__ alignas(value) std::byte memory[strands * sizeof(value)];
    value* const partial = reinterpret_cast<value*>(memory);
    for_each(used, [&](int strand) {
      value total = detail::call_at(f, detail::unravel(strand, shape));
      for (index_t e = strand + strands; e < count; e += strands)
        total = combine(total, detail::call_at(f, detail::unravel(e, shape)));
      partial[strand] = total;
    });
#else
    detail::slot<value> memory[strands];
    value* const partial = &memory[0].value;
    index_t e = 0;
    for_each(shape, [&](auto... index) {
      value& total = partial[e % strands];
      total = e++ < strands ? f(index...) : static_cast<value>(combine(total, f(index...)));
    });
#endif
    for (int left = used; left > 1; left -= left / 2) {
      sync();
      for_each(left / 2, [&](int i) { partial[i] = combine(partial[i], partial[left - 1 - i]); });
    }
    sync();
    const value result = partial[0];
    sync();  // the next reduction may overwrite it
    return result;
  }

  template <int Rank, class F>
  TESSERA_DEVICE_INLINE static auto sum(const per_axis<int, Rank>& shape, F f) {
    return reduce(shape, f, [](auto a, auto b) { return a + b; });
  }

  /// The sum of `value` over the members before this one.
  TESSERA_DEVICE_INLINE static int exclusive_sum([[maybe_unused]] int value) {
    int before = 0;
#ifdef __CUDA_ARCH__
    __shared__ int warp_totals[max_team_size / 32];
    const int warp = member() / 32;
    const int lane = member() % 32;
    int inclusive = value;
    for (int distance = 1; distance < 32; distance *= 2) {
      const int earlier = __shfl_up_sync(~0U, inclusive, distance);
      if (lane >= distance) inclusive += earlier;
    }
    if (lane == 31) warp_totals[warp] = inclusive;
    sync();
    before = inclusive - value;
    for (int other = 0; other < warp; ++other) before += warp_totals[other];
    sync();  // the next scan may overwrite them
#endif
    return before;
  }

 private:
  /// A column is the elements that differ only in their first index. Neighbouring threads take neighbouring
  /// columns, so accesses coalesce and addresses advance by a constant; spare threads share the rows.
  template <int Rank, class Walk>
  TESSERA_DEVICE_INLINE static void share_columns(const per_axis<int, Rank>& shape, Walk walk) {
    const index_t columns = shape.product(1);
    TESSERA_DEVICE_UNROLL(1)
    for (index_t done = 0; done < columns; done += size()) {
      const int width = detail::least<index_t>(columns - done, size());
      const int step = size() / width;
      per_axis<int, Rank> at = detail::unravel(done + member() % width, shape, 1);
      at[0] = member() / width;
      if (at[0] < step) walk(at, Rank == 0 ? 1 : shape[0], step);
    }
  }

  template <class T, int Rank, class F>
  TESSERA_DEVICE_INLINE static void fill_in_order(const tile<T, Rank>& out, const F& f) {
    for_each(out.shape, [out, f](auto... index) { out(index...) = f(index...); });
  }

  template <int Rank, class F, class... Outer>
  TESSERA_DEVICE_INLINE static void nested_loops(const per_axis<int, Rank>& shape, F& f, Outer... outer) {
    if constexpr (sizeof...(Outer) == Rank) {
      f(outer...);
    } else {
      for (int i = 0, extent = shape[sizeof...(Outer)]; i < extent; ++i) nested_loops(shape, f, outer..., i);
    }
  }

  std::byte* scratch_;
  std::size_t capacity_;
  std::size_t used_ = 0;
};

}  // namespace tessera
