// Labels narrow rows by the reference distance to every center, and updates the sums in the same pass.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/accumulate.cuh"
#include "kernels/cuda/kmeans/assign_tiled.cuh"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int slab_centers = 128;

/// Returns the reference distance for at most 8 columns. It leaves out the fold's additions of zero.
template <int Columns, int First = 0, int Step = 1>
__device__ double narrow_distance(const double (&x)[Columns], const double (&center)[Columns]) {
  static_assert(Columns <= partial_sums);
  if constexpr (First + Step >= Columns)
    return add_square(0, x[First] - center[First]);
  else
    return narrow_distance<Columns, First, 2 * Step>(x, center) +
           narrow_distance<Columns, First + Step, 2 * Step>(x, center);
}

/// Queues a warp's rows that changed label until every lane has one, since few change after the first passes.
class move_queue {
 public:
  struct entry {
    int row;
    label_t from;
    label_t to;
  };

  /// `entries` has room for 31 more than are pushed between two calls of `drain`.
  __device__ explicit move_queue(entry* entries) : entries_(entries) {}

  /// The whole warp calls this and `drain`.
  __device__ void push(bool wants, const entry& move) {
    const unsigned ballot = __ballot_sync(whole_warp, wants);
    if (wants) entries_[count_ + rank_in(ballot)] = move;
    count_ += __popc(ballot);
  }

  /// Applies moves until fewer than `batch` are left, and returns how many.
  template <class Apply>
  __device__ int drain(int batch, Apply apply) {
    const int before = count_;
    __syncwarp();
#pragma unroll 1
    for (; count_ >= batch; count_ = max(count_ - warp_lanes, 0))
      if (lane_id() < count_) apply(entries_[count_ - 1 - lane_id()]);
    __syncwarp();
    return before - count_;
  }

 private:
  entry* entries_;
  int count_ = 0;
};

// A block strides over the rows, and each thread owns a few at a time.
//
//   registers   x[Rows][Columns]              loaded once; columns past the end are zero
//   shared      slab[slab_centers][Columns]   loaded once if all centers fit; every lane reads the same one
//               each warp's moves, and the block's sums
template <class T, int Columns, int Rows>
__global__ void __launch_bounds__(tuning::block_threads, 2)
    assign_direct_kernel(point_rows rows, center_table centers, label_t* labels, block_sums sums) {
  extern __shared__ std::int64_t shared[];
  __shared__ __align__(16) double slab[slab_centers][Columns];
  __shared__ move_queue::entry waiting[tuning::block_threads / warp_lanes][(Rows + 1) * warp_lanes];
  move_queue moves(waiting[threadIdx.x / warp_lanes]);
  sums.open(shared);

  int slab_start = -1;
  int moved = 0;
  for (index_t first = index_t{blockIdx.x} * blockDim.x * Rows; first < rows.count;
       first += grid_threads() * Rows) {
    const auto row_of = [&](int r) { return static_cast<int>(first + r * blockDim.x + threadIdx.x); };
    double x[Rows][Columns];
    double best[Rows];
    label_t before[Rows];
    label_t nearest[Rows] = {};
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      // Threads past the end repeat the last row, because they still help to load each slab.
      const int row = min(row_of(r), rows.count - 1);
      point<T>(rows, row).load(0, x[r]);
      before[r] = row_of(r) < rows.count ? labels[row] : no_label;
      best[r] = HUGE_VAL;
    }

    for (int start = 0; start < centers.k; start += slab_centers) {
      const int count = min(slab_centers, centers.k - start);
      if (slab_start != start) {
        __syncthreads();  // every warp has finished with the last slab
        for (int i = threadIdx.x; i < count * Columns; i += blockDim.x)
          slab[i / Columns][i % Columns] = centers[start + i / Columns][i % Columns];
        __syncthreads();
        slab_start = start;
      }
      for (int c = 0; c < count; ++c)
#pragma unroll
        for (int r = 0; r < Rows; ++r) {
          const double distance = narrow_distance(x[r], slab[c]);
          if (distance < best[r]) best[r] = distance, nearest[r] = start + c;
        }
    }

#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const bool changed = row_of(r) < rows.count && nearest[r] != before[r];
      if (changed) labels[row_of(r)] = nearest[r];
      moves.push(changed, {row_of(r), before[r], nearest[r]});
    }
    const bool last = first + grid_threads() * Rows >= rows.count;
    moved += moves.drain(last ? 1 : warp_lanes, [&](const move_queue::entry& move) {
      if (sums.global().k > 0) sums.move_row<T>(lane_team{1}, rows, move.row, move.from, move.to);
    });
  }

  if (lane_id() == 0 && moved != 0) atomic_add(sums.global().moved(), moved);
  sums.close(shared);
}

class direct_assigner final : public assigner {
 public:
  explicit direct_assigner(const queue& on) : on_(on) {}

  void assign(const point_rows& rows, const rounded_batch&, const center_table& centers, label_t* labels,
              const cluster_sums& sums, bool) override {
    if (rows.columns <= 2) return assign_padded<2>(rows, centers, labels, sums);
    if (rows.columns <= 4) return assign_padded<4>(rows, centers, labels, sums);
    assign_padded<8>(rows, centers, labels, sums);
  }

 private:
  template <int Columns>
  void assign_padded(const point_rows& rows, const center_table& centers, label_t* labels,
                     const cluster_sums& sums) const {
    const block_sums target(sums, rows.columns);
    const launch_shape shape =
        striding(ceil_div(rows.count, tuning::direct_rows_per_thread(Columns)), target.shared_bytes());
    visit_point_type(rows.type, [&]<class T>(T) {
      launch(on_, shape, assign_direct_kernel<T, Columns, tuning::direct_rows_per_thread(Columns)>, rows,
             centers, labels, target);
    });
  }

  const queue& on_;
};

}  // namespace

bool prefers_direct(const assign_plan& plan) { return tuning::direct_wins(plan.k, plan.columns); }

std::unique_ptr<assigner> make_direct(const queue& on, const assign_plan& plan) {
  if (plan.formula != formula::squares) return make_tiled(on);
  return std::make_unique<direct_assigner>(on);
}

}  // namespace tessera::kernels::cuda
