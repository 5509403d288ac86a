#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"
#include "kernels/cuda/kmeans/product.cuh"
#include "kernels/cuda/kmeans/recheck.cuh"

namespace tessera::kernels::cuda {
namespace {

struct candidate {
  double distance;
  int owner;  ///< the lane whose row it is
  label_t center;
};

/// Queues a warp's candidates until there are enough to keep its four teams of lanes busy.
class candidate_queue {
 public:
  static constexpr int capacity = 2 * warp_lanes;

  __device__ candidate_queue(candidate* entries, const point_rows& rows, const center_table& centers,
                             int own_row)
      : entries_(entries), rows_(rows), centers_(centers), own_row_(own_row) {}

  /// The whole warp calls this and `flush`.
  __device__ void push(bool wants, int owner, label_t center) {
    const unsigned ballot = __ballot_sync(whole_warp, wants);
    if (wants) entries_[count_ + rank_in(ballot)] = {0, owner, center};
    count_ += __popc(ballot);
    if (count_ > capacity - warp_lanes) flush();
  }

  /// Computes the queued candidates' distances, and returns the nearest center so far to this lane's row.
  __device__ label_t flush() {
    __syncwarp();
    const distance_team team;
    for (int first = 0; first < count_; first += warp_lanes / partial_sums) {
      const int i = first + lane_id() / partial_sums;
      const int row = __shfl_sync(whole_warp, own_row_, i < count_ ? entries_[i].owner : 0);
      if (i >= count_) continue;
      visit_point(rows_, row, [&](const auto& x) {
        const double distance = x.distance(team, centers_[entries_[i].center]);
        if (team.lane() == 0) entries_[i].distance = distance;
      });
    }
    __syncwarp();
    for (int i = 0; i < count_; ++i) {
      const candidate offered = entries_[i];
      if (offered.owner == lane_id() &&
          (offered.distance < best_ || (offered.distance == best_ && offered.center < nearest_)))
        best_ = offered.distance, nearest_ = offered.center;
    }
    __syncwarp();
    count_ = 0;
    return nearest_;
  }

 private:
  candidate* entries_;
  const point_rows& rows_;
  const center_table& centers_;
  int own_row_;
  int count_ = 0;
  double best_ = HUGE_VAL;
  label_t nearest_ = no_label;
};

/// Lists the tiles of centers that the bounds do not rule out for the block's rows. The whole block calls it.
template <int Width>
__device__ tile_range candidate_tiles(const tile_lower_bounds& bounds, int own_place) {
  __shared__ int bands[tile_rows];
  __shared__ int band_count;
  __shared__ int length;
  if (threadIdx.x == 0) band_count = length = 0;
  __syncthreads();
  const int band = own_place / bounds.band_rows;
  if (rank_in(__match_any_sync(whole_warp, band)) == 0) bands[atomicAdd(&band_count, 1)] = band;
  __syncthreads();

  int* list = bounds.list(blockIdx.x);
  for (int tile = threadIdx.x; tile < bounds.center_tiles; tile += blockDim.x) {
    bool beyond = true;
    for (int i = 0; i < band_count; ++i) beyond &= bounds.of(bands[i])[tile] > 0;
    if (!beyond) list[atomicAdd(&length, 1)] = tile;
  }
  __syncthreads();
  return {0, length * (tile_rows / Width), {list}};
}

// A block strides over tiles of 128 undecided rows. Thread i owns row i, and keeps its nearest center.
template <int Width, bool Resident>
__global__ void __launch_bounds__(product_threads, 2)
    recheck_kernel(const __grid_constant__ recheck_work work, labeller out) {
  extern __shared__ uint4 slabs[];
  __shared__ candidate waiting[product_threads / warp_lanes][candidate_queue::capacity];
  const pass_layout& layout = work.layout;
  const int count = work.counters->undecided;
  if (grid_thread() == 0) {
    atomic_add(work.rechecked, count);
    work.counters->extremes = {};
  }

  for (int first = blockIdx.x * tile_rows; first < count; first += gridDim.x * tile_rows) {
    const auto place_at = [&](int i) { return work.undecided[min(first + i, count - 1)].place; };
    const int own_row = layout.rows[place_at(threadIdx.x)];
    const float own_limit =
        first + threadIdx.x < count ? work.undecided[first + threadIdx.x].score_limit : -HUGE_VALF;
    candidate_queue candidates(waiting[threadIdx.x / warp_lanes], work.rows, work.centers, own_row);
    const tile_range tiles = layout.bounds.skips()
                                 ? candidate_tiles<Width>(layout.bounds, place_at(threadIdx.x))
                                 : tile_range{0, ceil_div(work.centers.k, Width)};

    product<Width, Resident, listed_rows>(product_storage<Width>::at(slabs), work.operands,
                                          listed_rows(work.operands.rows, place_at), tiles)
        .sweep([&](const tile_scores<Width>& scores, int first_center) {
          const int first_place = tiles.list.place(first_center);
          unsigned under[rows_per_lane] = {};
#pragma unroll
          for (int r = 0; r < rows_per_lane; ++r) {
            const float limit = __shfl_sync(whole_warp, own_limit, warp_row_of(r));
#pragma unroll
            for (int i = 0; i < tile_scores<Width>::per_row; ++i)
              under[r] |= scores(r, i) <= limit ? 1U << i : 0;
          }
#pragma unroll 1
          for (int r = 0; r < rows_per_lane; ++r) {
            unsigned left = r == 0 ? under[0] : r == 1 ? under[1] : r == 2 ? under[2] : under[3];
            for (; __any_sync(whole_warp, left != 0); left &= left - 1)
              candidates.push(
                  left != 0, warp_row_of(r),
                  left != 0 ? layout.centers[first_place + center_of(__ffs(left) - 1)] : no_label);
          }
        });
    out.relabel(own_row, candidates.flush());
    __syncthreads();  // the next tile's copies overwrite the slabs
  }
}

}  // namespace

void recheck(const queue& on, const tuning::screen_row& tuned, const recheck_work& work,
             const labeller& out) {
  // The narrow tile leaves registers for the reference distance.
  constexpr int width = 64;
  const tile_lower_bounds& bounds = work.layout.bounds;
  const int blocks = ceil_div(work.rows.count, bounds.skips() ? bounds.band_rows : tile_rows);  // a list each
  launch(on,
         {blocks, product_threads,
          product_bytes<width>(tuned, work.operands.rows.slabs, work.operands.rows_resident), true},
         work.operands.rows_resident ? recheck_kernel<width, true> : recheck_kernel<width, false>, work, out);
}

}  // namespace tessera::kernels::cuda
