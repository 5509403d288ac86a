#include "kernels/common/array/pass_filter.hpp"
#include "kernels/common/array/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/array/passes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/array/target-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE {

/// Folds `Vectors` vectors of one row in registers.
template <fold_op Op, int Vectors, class D, class Total>
HWY_INLINE void fold_cells(D d, Total* cell, pass step, const tap* taps) {
  constexpr int lanes = hn::MaxLanes(D{});
  hn::Vec<D> totals[Vectors];
  for (auto& total : totals) total = hn::Set(d, identity<Total, Op>());
  for (const tap& at : std::span(taps, step.taps)) {
    for (int i = 0; i < Vectors; ++i) {
      const auto value = hn::LoadU(d, cell + at.offset + i * lanes);
      // Highway's Min and Max leave NaN and the sign of zero to the target.
      if constexpr (Op == fold_op::weighted_sum)
        totals[i] = totals[i] + hn::Set(d, weight_of<Total>(at)) * value;
      else if constexpr (std::is_integral_v<Total>)
        totals[i] = Op == fold_op::minimum ? hn::Min(totals[i], value) : hn::Max(totals[i], value);
      else
        totals[i] =
            hn::IfThenElse(Op == fold_op::minimum ? value < totals[i] : totals[i] < value, value, totals[i]);
    }
  }
  for (int i = 0; i < Vectors; ++i) hn::Store(totals[i], d, cell + step.target + i * lanes);
}

struct passes {
  template <fold_op Op, class Total>
  HWY_NOINLINE static void run(Total* planes, int pitch, per_axis<int, 2> shape, pass step, const tap* taps) {
    constexpr hn::CappedTag<Total, 64 / sizeof(Total)> d;
    constexpr int lanes = hn::MaxLanes(d);
    constexpr int vectors = 8;
    // Strip by strip, so that the rows that neighbouring cells share stay in the first-level cache.
    int x = 0;
    for (; x + vectors * lanes <= shape[1]; x += vectors * lanes)
      for (int y = 0; y < shape[0]; ++y) fold_cells<Op, vectors>(d, planes + y * pitch + x, step, taps);
    for (; x < shape[1]; x += lanes)
      for (int y = 0; y < shape[0]; ++y) fold_cells<Op, 1>(d, planes + y * pitch + x, step, taps);
  }
};

void run_passes(const tile_job& tiles, dtype type, const pass_job& job) {
  visit_pass_filter<passes>(type, job,
                            [&]<class T>(T, const auto& filter) { run_on_target<T>(tiles, filter); });
}

}  // namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::tiled::cpu {

HWY_EXPORT(run_passes);
void run_passes(const tile_job& tiles, dtype type, const pass_job& job) {
  HWY_DYNAMIC_DISPATCH(run_passes)(tiles, type, job);
}

}  // namespace tessera::kernels::tiled::cpu
#endif
