// Each statistic is built from folds, alike for arrays in memory, in files and across ranks.
#pragma once
#include <functional>

#include <tessera/array/fold.hpp>
#include <tessera/array/statistics.hpp>

namespace tessera::detail {

/// A kernel folds elements of any type, including the totals that it returned earlier.
using fold_kernel = std::function<any_array(const fold_plan&, dtype)>;

/// The elements of one reduction, wherever they lie.
struct foldable {
  dims shape;
  reduce_options over;
  execution how;
  std::function<any_array(const fold_kernel&)> fold;
  /// `means` has the layout of the result of `fold`.
  std::function<array<double>(const array<double>& means)> squared_deviations;
};

strided summarize(const foldable& values, statistic kind, dtype out);

}  // namespace tessera::detail
