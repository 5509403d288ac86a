#pragma once
#include <span>
#include <vector>

#include "kernels/common/array/filter_jobs.hpp"

namespace tessera::detail {

/// The passes and taps that make up a `pass_filter`.
struct pass_program {
  std::vector<kernels::tiled::pass> passes;
  std::vector<kernels::tiled::tap> taps;
};

/// Returns how many cells a window leaves out at each end of a row. A disk's columns have the same insets.
int inset_of(const kernels::tiled::window_shape& window, int row);

/// Folds along rows, then down columns. The weight of a cell is that of its row times that of its column.
/// A disk takes two passes for each distinct row width, so its cost grows with the radius, not the area.
pass_program by_rows_then_columns(const kernels::tiled::pass_job& job, std::span<const double> row_weights,
                                  std::span<const double> column_weights);

/// Makes one pass over all cells whose row-major weight is not 0.
pass_program by_cells(const kernels::tiled::pass_job& job, std::span<const double> weights);

}  // namespace tessera::detail
