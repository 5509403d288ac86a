// The screen's two kernels. Either finds the two lowest scores of each row; scores live in registers only.
#pragma once
#include "kernels/cuda/kmeans/lower_bounds.cuh"
#include "kernels/cuda/kmeans/tuning.hpp"

namespace tessera::kernels::cuda {

/// The two lowest scores of each row among each part of the centers.
struct screen_results {
  static constexpr int fields = 3;

  int* cells;  ///< [parts][fields][rows]
  int rows;    ///< padded to whole tiles
  int parts;

  __device__ tile_range tiles_of(int part, const tile_range& all) const {
    return {all.end * part / parts, all.end * (part + 1) / parts, all.list};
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

struct screen_work {
  product_operands operands;
  int k;
  tile_lower_bounds bounds;
  screen_results found;       ///< at most a part for each 128 centers; `where` is a number in the band's list
  int most_blocks = INT_MAX;  ///< limits a persistent grid
};

/// Returns how many rows a block scores against the same tiles of centers.
constexpr int band_rows_of(tuning::screen_kernel kernel) {
  return kernel == tuning::screen_kernel::wgmma ? 2 * tile_rows : tile_rows;
}

using screen_function = void(const queue& on, const tuning::screen_row& tuned, const screen_work& work);
screen_function screen_with_mma;
screen_function screen_with_wgmma;

}  // namespace tessera::kernels::cuda
