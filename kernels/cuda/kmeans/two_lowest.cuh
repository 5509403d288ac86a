// Finds the two lowest scores of a row, and where the lowest is.
//
// No score carries an index. Scores come in groups, and a lane keeps the two lowest minima of the groups, and
// a minimum for each position within a group. The best group and the best position locate the winner. The
// runner-up differs from it in one or the other, so it is the lower of the two second-bests.
//
// Scores are compared by their bits, because Hopper's three-input minimum takes only integers. That puts
// negative scores first, though in reverse. It does no harm: only rounding makes a score negative, any
// center's score bounds the best distance from above, and a negative runner-up proves nothing.
#pragma once
#include "kernels/cuda/kmeans/scores.cuh"

namespace tessera::kernels::cuda {

struct two_lowest {
  static constexpr int infinity = 0x7f800000;

  int best = infinity;
  int second = infinity;
  int where = 0;  ///< the winner only if it is strictly the lowest

  __device__ void offer(int score, int place) {
    second = min(second, max(best, score));
    where = score < best ? place : where;
    best = min(best, score);
  }

  __device__ void merge(const two_lowest& other) {
    second = min(second, other.second);
    offer(other.best, other.where);
  }
};

/// The lowest of a lane's scores in one tile, for each of its rows.
struct lane_minima {
  int bits[rows_per_lane] = {INT_MAX, INT_MAX, INT_MAX, INT_MAX};
};

/// Follows the scores of a lane's four rows. More `Groups` in a tile take fewer registers and more
/// instructions.
template <int Width, int Groups>
class score_tracker {
  static constexpr int group_size = tile_scores<Width>::per_row / Groups;

 public:
  __device__ score_tracker() {
#pragma unroll
    for (int i = 0; i < rows_per_lane * group_size; ++i)
      by_position_[i / group_size][i % group_size] = two_lowest::infinity;
  }

  __device__ lane_minima take(const tile_scores<Width>& scores, int first_center) {
    lane_minima of_tile;
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r)
#pragma unroll
      for (int group = 0; group < Groups; group += 2) {
        int lowest[2] = {INT_MAX, INT_MAX};
#pragma unroll
        for (int i = 0; i < group_size; ++i) {
          const int pair[2] = {__float_as_int(scores(r, group * group_size + i)),
                               __float_as_int(scores(r, (group + 1) * group_size + i))};
          by_position_[r][i] = __vimin3_s32(by_position_[r][i], pair[0], pair[1]);
          lowest[0] = min(lowest[0], pair[0]);
          lowest[1] = min(lowest[1], pair[1]);
        }
        groups_[r].offer(lowest[0], first_center + group * (Width / Groups));
        groups_[r].offer(lowest[1], first_center + (group + 1) * (Width / Groups));
        of_tile.bits[r] = min(of_tile.bits[r], min(lowest[0], lowest[1]));
      }
    return of_tile;
  }

  /// Returns which of the four rows `finish` gives this lane.
  __device__ static int own_row() { return lane_id() % rows_per_lane; }

  /// The whole warp calls this.
  __device__ two_lowest finish() const {
    two_lowest rows[rows_per_lane];
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r) {
      two_lowest positions;
#pragma unroll
      for (int i = 0; i < group_size; ++i) positions.offer(by_position_[r][i], i / 2 * 8 + i % 2);
      rows[r] = {groups_[r].best, min(groups_[r].second, positions.second),
                 groups_[r].where + positions.where + center_of(0)};
    }
    return exchange(exchange(rows[0], rows[1], 1), exchange(rows[2], rows[3], 1), 2);
  }

 private:
  /// Of two lanes `apart` apart, the lower gets all that both know of row `a`, and the higher of row `b`.
  __device__ static two_lowest exchange(two_lowest a, two_lowest b, int apart) {
    const bool higher = (lane_id() & apart) != 0;
    two_lowest kept = higher ? b : a;
    const two_lowest given = higher ? a : b;
    kept.merge({__shfl_xor_sync(whole_warp, given.best, apart),
                __shfl_xor_sync(whole_warp, given.second, apart),
                __shfl_xor_sync(whole_warp, given.where, apart)});
    return kept;
  }

  two_lowest groups_[rows_per_lane];
  int by_position_[rows_per_lane][group_size];
};

}  // namespace tessera::kernels::cuda
