// Each statistic as a recipe of folds, for arrays in memory, in files and across ranks alike.
#pragma once
#include <functional>

#include <tessera/array/fold.hpp>
#include <tessera/array/statistics.hpp>

namespace tessera::detail {

/// Folds elements of a type, and can go on to fold its own totals.
using fold_kernel = std::function<any_array(const fold_plan&, dtype)>;

/// The elements of one reduction, wherever they lie.
struct foldable {
  dims shape;
  reduce_options over;
  execution how;
  std::function<any_array(const fold_kernel&)> fold;
  /// The means are what `fold` gave, divided.
  std::function<array<double>(const array<double>& means)> squared_deviations;
};

strided summarize(const foldable& values, statistic kind, dtype out);

}  // namespace tessera::detail
