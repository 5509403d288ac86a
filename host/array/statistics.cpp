#include <array>

#include <tessera/array/statistics.hpp>

#include "kernels/common/array/steps.hpp"

namespace tessera::detail {

strided summarize(const any_array& values, statistic kind, const reduce_options& over, dtype out) {
  namespace tiled = kernels::tiled;
  constexpr std::array names = {"sum", "mean", "variance", "standard_deviation", "minimum", "maximum"};
  const char* const name = names[static_cast<int>(kind)];
  const dtype type = values.type();
  const fold_plan plan = plan_fold(values.raw(), over.axes, over.keep_dims, name);
  const index_t count = plan.first.length;

  if (kind == statistic::sum && count == 0) {
    constexpr std::uint64_t zero = 0;
    return with_split(filled(&zero, size_of(out), plan.result_shape, values.how()), 0);
  }
  require_elements(plan, name);
  if (kind == statistic::minimum || kind == statistic::maximum)
    return tiled::extremes(plan, type, kind == statistic::maximum).astype(out).raw();
  if (out == dtype::int64 || out == dtype::uint64) return tiled::integer_sums(plan, type);

  array<double> result = tiled::float_sums(plan, type);
  if (kind != statistic::sum) result = tiled::divide(result, count);
  if (kind == statistic::variance || kind == statistic::standard_deviation)
    result = tiled::divide(
        tiled::squared_deviations(plan, type, result.data()), count,
        kind == statistic::standard_deviation ? tiled::then::square_root : tiled::then::nothing);
  return any_array(result).astype(out).raw();
}

}  // namespace tessera::detail
