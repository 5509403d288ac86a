#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/pass_filter.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::kernels::tiled::cuda {
namespace {

/// A thread folds `rows` cells of one column, so that one read of a tap serves them all.
/// A warp reads neighbouring cells of a row, which lie in different banks.
struct passes {
  static constexpr int rows = slack_rows;

  template <class T, class Total>
  TESSERA_DEVICE_INLINE passes(const tile<const T, 2>&, const tile<T, 2>&, const tile<Total, 2>&,
                               const pass_job&) {}

  template <fold_op Op, class Total>
  TESSERA_DEVICE_INLINE static void run(Total* planes, int pitch, per_axis<int, 2> shape, pass step,
                                        const tap* taps) {
    team::for_each(per_axis<int, 2>{{ceil_div(shape[0], rows), shape[1]}}, [=](int band, int x) {
      Total* const cell = planes + band * rows * pitch + x;
      Total totals[rows];
      for (Total& total : totals) total = identity<Total, Op>();
      [[maybe_unused]] Total centers[rows];
      if constexpr (Op == fold_op::average)
        for (int i = 0; i < rows; ++i) centers[i] = cell[taps[step.taps / 2].offset + i * pitch];
      TESSERA_DEVICE_UNROLL(2)
      for (int t = 0; t < step.taps; ++t) {
        const tap at = taps[t];
        for (int i = 0; i < rows; ++i) {
          const Total value = cell[at.offset + i * pitch];
          if constexpr (Op == fold_op::weighted_sum) totals[i] += weight_of<Total>(at) * value;
          if constexpr (Op == fold_op::average)
            totals[i] = std::fma(at.narrow_weight, centers[i] - value, totals[i]);
          if constexpr (Op == fold_op::minimum) totals[i] = detail::least(totals[i], value);
          if constexpr (Op == fold_op::maximum) totals[i] = detail::greatest(totals[i], value);
        }
      }
      if constexpr (Op == fold_op::average)
        for (int i = 0; i < rows; ++i) totals[i] = std::fma(totals[i], -1 / average_gain, centers[i]);
      for (int i = 0; i < rows; ++i) cell[step.target + i * pitch] = totals[i];
    });
  }
};

}  // namespace

void run_passes(const tile_job& tiles, dtype type, const pass_job& job) {
  visit_pass_filter<passes>(type, job, [&]<class T>(T, const auto& filter) {
    detail::run_tiles_on_gpu<T, 2, T, 2>(tiles, filter);
  });
}

}  // namespace tessera::kernels::tiled::cuda
