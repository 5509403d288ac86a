#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/load.cuh"
#include "kernels/cuda/product.cuh"
#include "kernels/cuda/recheck.cuh"

namespace tessera::kernels::cuda {
namespace {

struct candidate {
  double distance;
  int owner;  ///< the lane whose row it is
  label_t center;
};

/// A warp's candidates. They wait until there are enough to keep its four teams of strands busy.
class candidate_queue {
 public:
  static constexpr int capacity = 2 * warp_lanes;

  __device__ candidate_queue(candidate* entries, const point_rows& rows, const center_table& centers,
                             int own_row)
      : entries_(entries), rows_(rows), centers_(centers), own_row_(own_row) {}

  /// The whole warp calls this and `settle`.
  __device__ void push(bool wants, int owner, label_t center) {
    const unsigned ballot = __ballot_sync(whole_warp, wants);
    if (wants) entries_[count_ + rank_in(ballot)] = {0, owner, center};
    count_ += __popc(ballot);
    if (count_ > capacity - warp_lanes) settle();
  }

  /// Measures the waiting candidates, and returns the nearest so far to this lane's row.
  __device__ label_t settle() {
    __syncwarp();
    const strand_team team;
    for (int first = 0; first < count_; first += warp_lanes / strands) {
      const int i = first + lane_id() / strands;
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

// A block strides over tiles of 128 undecided rows. Thread i owns the tile's row i, and keeps its nearest
// center.
template <int Width>
__global__ void __launch_bounds__(product_threads, 2)
    recheck_kernel(point_rows rows, center_table centers, product_operands operands, undecided_list undecided,
                   labeller out, std::int64_t* rechecked) {
  extern __shared__ uint4 shared[];
  __shared__ candidate waiting[product_threads / warp_lanes][candidate_queue::capacity];
  const int count = *undecided.count;
  if (grid_thread() == 0) atomic_add(rechecked, count);

  for (int first = blockIdx.x * tile_rows; first < count; first += gridDim.x * tile_rows) {
    const auto row_at = [&](int i) { return undecided.rows[min(first + i, count - 1)].row; };
    const int own_row = row_at(threadIdx.x);
    const float own_limit =
        first + threadIdx.x < count ? undecided.rows[first + threadIdx.x].score_limit : -HUGE_VALF;
    candidate_queue candidates(waiting[threadIdx.x / warp_lanes], rows, centers, own_row);

    product(product_storage<Width>::at(shared), operands, listed_rows(operands.rows, row_at),
            {0, ceil_div(centers.k, Width)})
        .sweep([&](const tile_scores<Width>& scores, int first_center) {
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
              candidates.push(left != 0, warp_row_of(r), first_center + center_of(__ffs(left) - 1));
          }
        });
    out.relabel(own_row, candidates.settle());
    __syncthreads();  // the next tile's copies overwrite the slabs
  }
}

}  // namespace

void recheck(const queue& on, const point_rows& rows, const center_table& centers,
             const product_operands& operands, undecided_list undecided, const labeller& out,
             std::int64_t* rechecked) {
  // The narrow tile leaves registers for the reference distance.
  constexpr int width = 64;
  launch(on, {operands.rows.tiles(), product_threads, product_storage<width>::bytes(operands), true},
         recheck_kernel<width>, rows, centers, operands, undecided, out, rechecked);
}

}  // namespace tessera::kernels::cuda
