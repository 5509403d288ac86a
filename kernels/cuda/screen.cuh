// The screen's two kernels. Either finds the two lowest scores of each row; scores live in registers only.
#pragma once
#include "kernels/cuda/tuning.hpp"
#include "kernels/cuda/two_lowest.cuh"

namespace tessera::kernels::cuda {

/// The two lowest scores of each row among each part of the centers.
struct screen_findings {
  static constexpr int fields = 3;

  int* cells;  ///< [parts][fields][rows]
  int rows;    ///< whole tiles
  int parts;

  __device__ tile_range share(int part, int center_tiles) const {
    return {center_tiles * part / parts, center_tiles * (part + 1) / parts};
  }

  __device__ void store(int row, int part, const two_lowest& found) const {
    cell(row, part, 0) = found.best;
    cell(row, part, 1) = found.second;
    cell(row, part, 2) = found.where;
  }

  __device__ two_lowest among_all(int row) const {
    two_lowest found;
    for (int part = 0; part < parts; ++part)
      found.merge({cell(row, part, 0), cell(row, part, 1), cell(row, part, 2)});
    return found;
  }

 private:
  __device__ int& cell(int row, int part, int field) const {
    return cells[index_t{part * fields + field} * rows + row];
  }
};

/// `found` has at most a part for each 128 centers.
void screen_with_mma(const queue& on, const tuning::screen_row& tuned, const product_operands& operands,
                     int k, const screen_findings& found);
void screen_with_wgmma(const queue& on, const tuning::screen_row& tuned, const product_operands& operands,
                       const screen_findings& found);

}  // namespace tessera::kernels::cuda
