// The built-in statistics, as loads and combinations for the fold of tessera/array/fold.hpp.
#include <cmath>
#include <functional>
#include <type_traits>

#include <tessera/array/map.hpp>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::kernels::tiled {
namespace {

using detail::load_as;
using detail::run_fold;

/// A NaN wins, and then stays.
template <bool Largest>
struct extreme {
  template <class T>
  TESSERA_DEVICE_INLINE T operator()(T a, T b) const {
    const T better = Largest ? detail::greatest(a, b) : detail::least(a, b);
    if constexpr (std::is_floating_point_v<T>)
      return b == b ? better : b;  // NOLINT(misc-redundant-expression): a NaN test that vectorises
    else
      return better;
  }
};

struct load_squared_deviation {
  const double* means;

  struct from_mean {
    double mean;

    template <class T>
    TESSERA_DEVICE_INLINE double operator()(T value) const {
      const double deviation = static_cast<double>(value) - mean;
      return deviation * deviation;
    }
  };
  TESSERA_DEVICE_INLINE from_mean bind(index_t result) const { return {means[result]}; }
};

struct quotient {
  double divisor;
  then last;

  TESSERA_DEVICE_INLINE double operator()(double total) const {
    return with_fixed_nan(last == then::square_root ? std::sqrt(total / divisor) : total / divisor);
  }
};

/// Integer totals do not depend on the order, so the CPU folds contiguous integers sequentially.
template <class T>
fold_plan quickest(fold_plan plan) {
  constexpr index_t chunk_length = 1 << 15;
  const detail::fold_step& step = plan.first;
  if (std::is_integral_v<T> && step.inner == 1 && !plan.in.how.device.is_cuda())
    plan.first = {step.outer, step.length, 1, 1, ceil_div(step.length, chunk_length), chunk_length};
  return plan;
}

}  // namespace

strided integer_sums(const fold_plan& plan, dtype type) {
  strided sums;
  visit(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>)
      sums = run_fold<T, std::uint64_t>(quickest<T>(plan), load_as<std::uint64_t>{}, std::plus{});
  });
  return sums;
}

array<double> float_sums(const fold_plan& plan, dtype type) {
  return visit(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= 2)  // their sums are exact either way
      return array<std::int64_t>(integer_sums(plan, type)).astype<double>();
    else
      return array<double>(run_fold<T, double>(plan, load_as<double>{}, std::plus{}));
  });
}

array<double> squared_deviations(const fold_plan& plan, dtype type, const double* means) {
  return array<double>(visit(type, [&]<class T>(T) {
    return run_fold<T, double>(plan, load_squared_deviation{means}, std::plus{});
  }));
}

any_array extremes(const fold_plan& plan, dtype type, bool largest) {
  return visit(type, [&]<class T>(T) {
    using total = std::conditional_t<std::is_class_v<T>, float, T>;
    return any_array(largest ? run_fold<T, total>(quickest<T>(plan), load_as<total>{}, extreme<true>{})
                             : run_fold<T, total>(quickest<T>(plan), load_as<total>{}, extreme<false>{}),
                     dtype_of<total>);
  });
}

array<double> divide(const array<double>& totals, index_t count, then last) {
  return map(totals, quotient{static_cast<double>(count), last});
}

}  // namespace tessera::kernels::tiled
