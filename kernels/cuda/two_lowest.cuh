// The two lowest scores of a row, and where the lowest is, for 2.5 instructions a score.
//
// No score carries an index. Scores come in groups of eight, and a lane keeps the two lowest minima of the
// groups, and a minimum for each position within a group. The best group and the best position locate the
// winner. The runner-up differs from it in one or the other, so it is the lower of the two second-bests.
#pragma once
#include "kernels/common/views.hpp"
#include "kernels/cuda/product.cuh"

namespace tessera::kernels::cuda {

struct two_lowest {
  float best = HUGE_VALF;
  float second = HUGE_VALF;
  int where = 0;

  __device__ void offer(float score, int place) {
    second = fminf(second, fmaxf(best, score));
    where = score < best ? place : where;
    best = fminf(best, score);
  }
};

class score_tracker {
 public:
  static constexpr int group_size = 8;

  __device__ score_tracker() {
#pragma unroll
    for (float& lowest : by_position_) lowest = HUGE_VALF;
  }

  template <int Width>
  __device__ void take(const tile_scores<Width>& scores, int r, int first_center) {
#pragma unroll
    for (int start = 0; start < tile_scores<Width>::per_row; start += group_size) {
      float lowest = scores(r, start);
#pragma unroll
      for (int i = 0; i < group_size; ++i) {
        if (i > 0) lowest = fminf(lowest, scores(r, start + i));
        by_position_[i] = fminf(by_position_[i], scores(r, start + i));
      }
      groups_.offer(lowest, first_center + start * 4);
    }
  }

  /// Over the four lanes that share the row. `where` is the winner only if it is strictly the lowest.
  __device__ two_lowest finish() const {
    two_lowest positions;
#pragma unroll
    for (int i = 0; i < group_size; ++i) positions.offer(by_position_[i], center_of(i));
    two_lowest found{groups_.best, fminf(groups_.second, positions.second), groups_.where + positions.where};
#pragma unroll
    for (int step = 1; step < 4; step *= 2) {
      found.second = fminf(found.second, __shfl_xor_sync(whole_warp, found.second, step));
      found.offer(__shfl_xor_sync(whole_warp, found.best, step),
                  __shfl_xor_sync(whole_warp, found.where, step));
    }
    return found;
  }

 private:
  two_lowest groups_;
  float by_position_[group_size];
};

}  // namespace tessera::kernels::cuda
