#include "host/array/map/statistics.hpp"

#include <array>

#include "host/array/views/layout.hpp"
#include "host/runtime/float_mode.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;

any_array compute_statistic(const foldable& values, index_t count, statistic kind, dtype out) {
  if (kind == statistic::minimum || kind == statistic::maximum)
    return values.fold([&](const fold_plan& plan, dtype type) {
      return tiled::extremes(plan, type, kind == statistic::maximum);
    });
  if (out == dtype::int64 || out == dtype::uint64)
    return values.fold(
        [&](const fold_plan& plan, dtype type) { return any_array(tiled::integer_sums(plan, type), out); });

  const array<double> sums = values.fold(tiled::float_sums).as<double>();
  // Dividing by 1 turns any NaN into the canonical one, as a conversion does.
  if (kind == statistic::sum) return out == dtype::float64 ? tiled::divide(sums, 1) : sums;
  const array<double> means = tiled::divide(sums, count);
  if (kind == statistic::mean) return means;
  return tiled::divide(values.squared_deviations(means), count,
                       kind == statistic::variance ? tiled::then::nothing : tiled::then::square_root);
}

}  // namespace

strided summarize(const foldable& values, statistic kind, dtype out) {
  const default_float_mode mode;
  constexpr std::array names = {"sum", "mean", "variance", "standard_deviation", "minimum", "maximum"};
  const char* const name = names[static_cast<int>(kind)];
  const dims folded = folded_axes(name, values.shape, values.over.axes);
  const dims shape = folded_shape(values.shape, folded, values.over.keep_dims);
  const index_t count = values.shape.select(folded).product();
  if (kind == statistic::sum && count == 0) {
    constexpr std::uint64_t zero = 0;
    return with_split(filled(&zero, size_of(out), shape, values.how), 0);
  }
  require_elements(count, name);
  return reinterpret(contiguous(compute_statistic(values, count, kind, out).astype(out).raw()), shape, 0);
}

strided summarize(const strided& values, dtype type, statistic kind, const reduce_options& over, dtype out) {
  std::optional<fold_plan> plan;  // shared by both folds, since it may hold a copy
  const auto fold = [&](const fold_kernel& kernel) {
    return kernel(plan.emplace(plan_fold(values, over.axes, over.keep_dims, "reduce")), type);
  };
  const auto deviations = [&](const array<double>& means) {
    return tiled::squared_deviations(plan.value(), type, means.data());
  };
  return summarize({values.shape, over, values.how, fold, deviations}, kind, out);
}

}  // namespace tessera::detail
