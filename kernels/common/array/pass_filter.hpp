// Every filter but the median: a short program of passes over planes in a team's scratch.
// A back end supplies `Passes`, which is made for each piece. Its `run` must fold a cell's taps in their
// order.
#pragma once
#include <cmath>
#include <limits>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/filter_jobs.hpp"
#include "kernels/common/array/staging.hpp"

namespace tessera::kernels::tiled {

/// The value that a fold starts from, and that `border::crop` puts outside.
template <class Total, fold_op Op>
TESSERA_DEVICE_INLINE constexpr Total identity() {
  using limits = std::numeric_limits<Total>;
  if (Op == fold_op::weighted_sum) return 0;
  if (Op == fold_op::minimum) return limits::has_infinity ? limits::infinity() : limits::max();
  return limits::has_infinity ? -limits::infinity() : 0;
}

template <class Total>
TESSERA_DEVICE_INLINE Total weight_of(const tap& at) {
  return std::is_same_v<Total, float> ? at.narrow_weight : at.weight;
}

template <class T, class Total>
TESSERA_DEVICE_INLINE T round_to(Total total) {
  if constexpr (std::is_same_v<T, Total>)
    return with_fixed_nan(total);
  else
    return detail::least<int>(std::rint(total), std::numeric_limits<T>::max());
}

template <class T, fold_op Op, class Passes>
struct pass_filter {
  using total = total_t<T, Op>;
  pass_job job;

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const T, 2> in, tile<T, 2> out) const {
    total* const planes = group.scratch<total>(job.scratch_elements);
    const auto padded = tile<total, 2>::dense(planes, job.window.around(in.shape), job.pitch);
    const auto totals = tile<total, 2>::dense(planes + job.totals, in.shape, job.pitch);
    const auto coverage = tile<total, 2>::dense(planes + job.coverage, in.shape, job.pitch);
    Passes passes(in, out, padded, job);

    if (Op == fold_op::weighted_sum && job.divides_by_coverage) {
      group.for_each(padded.shape, [in, padded, corner = job.window.corner()](int y, int x) {
        padded(y, x) = in.contains(y - corner[0], x - corner[1]);
      });
      run_program(group, passes, planes, in.shape);
      group.for_each(in.shape, [coverage, totals](int y, int x) { coverage(y, x) = totals(y, x); });
    }
    stage(group, in, padded, job.window.corner(), job.mode,
          job.mode == border::crop ? identity<total, Op>() : static_cast<total>(job.fill));
    run_program(group, passes, planes, in.shape);

    if constexpr (Op == fold_op::weighted_sum) {
      if (job.divides_by_coverage)
        return group.fill(out, [=](int y, int x) { return round_to<T>(totals(y, x) / coverage(y, x)); });
      if (const total divisor = job.divisor; divisor != 1)
        return map_cells(group, totals, out, [=](total sum) { return round_to<T>(sum / divisor); });
    }
    map_cells(group, totals, out, [](total sum) { return round_to<T>(sum); });
  }

  TESSERA_DEVICE_INLINE void run_program(const team& group, Passes& passes, total* planes,
                                         per_axis<int, 2> shape) const {
    group.sync();
    for (int i = 0; i < job.pass_count; ++i) {
      const pass step = job.passes[i];
      passes.template run<Op>(planes, job.pitch, {{shape[0] + step.extra_rows, shape[1]}}, step,
                              job.taps + step.first_tap);
      group.sync();
    }
  }
};

/// Calls `launch(T{}, filter)` with the `pass_filter` for a type and a job.
template <class Passes, class Launch>
void visit_pass_filter(dtype type, const pass_job& job, Launch launch) {
  visit_pixel(type, [&]<class T>(T pixel) {
    switch (job.op) {
      case fold_op::weighted_sum: return launch(pixel, pass_filter<T, fold_op::weighted_sum, Passes>{job});
      case fold_op::minimum: return launch(pixel, pass_filter<T, fold_op::minimum, Passes>{job});
      case fold_op::maximum: return launch(pixel, pass_filter<T, fold_op::maximum, Passes>{job});
    }
  });
}

}  // namespace tessera::kernels::tiled
