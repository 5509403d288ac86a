#include <algorithm>
#include <cstring>
#include <span>

#include "kernels/common/array/pass_filter.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/cpu/array/prefetcher.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/array/passes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/array/target-inl.hpp"
#include "kernels/cpu/fused-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::tiled::cpu::HWY_NAMESPACE {

using kernels::cpu::HWY_NAMESPACE::fused;

template <fold_op Op, class D, class V>
HWY_INLINE V fold_in(D d, V total, V value, const tap& at) {
  using Total = hn::TFromD<D>;
  // Highway's Min and Max leave NaN and the sign of zero to the target. x86 returns the second operand.
  constexpr bool keeps_second = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;
  if constexpr (Op == fold_op::weighted_sum)
    return total + hn::Set(d, weight_of<Total>(at)) * value;
  else if constexpr (std::is_integral_v<Total> || keeps_second)
    return Op == fold_op::minimum ? hn::Min(value, total) : hn::Max(value, total);
  else
    return hn::IfThenElse(Op == fold_op::minimum ? value < total : total < value, value, total);
}

/// Taps reach only down and to the right, where nothing is written yet, so a pass may overwrite its source.
class passes {
 public:
  template <class T, class Total>
  passes(const tile<const T, 2>& in, const tile<T, 2>& out, const tile<Total, 2>& padded, const pass_job& job)
      : input_(next_input(in, job.window)),
        output_(out, 0, 0, out.shape),
        has_one_pass_(job.pass_count == 1) {
    // A row's last vector computes on what follows the row, where stale bits could be slow subnormals.
    if constexpr (std::is_floating_point_v<Total>)
      for (int y = 0; y < padded.shape[0]; ++y) std::memset(&padded(y, padded.shape[1]), 0, line_bytes);
  }

  template <fold_op Op, class Total>
  HWY_NOINLINE void run(Total* planes, int pitch, per_axis<int, 2> shape, pass step, const tap* taps) {
    constexpr hn::CappedTag<Total, line_bytes / sizeof(Total)> d;
    constexpr int lanes = hn::MaxLanes(d);
    const std::span all_taps(taps, step.taps);
    const auto in_column = [pitch](int i) { return i * index_t{pitch}; };
    const bool slides = may_slide && runs_down_a_column(all_taps, pitch);
    // Band by band, the vectors of a column share the rows that they read.
    int y = 0;
    for (; y + vectors <= shape[0]; y += vectors)
      for (int x = 0; x < shape[1]; x += lanes) {
        Total* const cells = planes + y * pitch + x;
        if (slides)
          fold<Op, may_slide>(d, cells, in_column, step.target, all_taps);
        else
          fold<Op, false>(d, cells, in_column, step.target, all_taps);
      }
    // The other rows are taken as one list of vectors, whose last is repeated to fill the registers.
    for (int x = 0; y < shape[0];) {
      index_t offsets[vectors];
      for (int i = 0; i < vectors; ++i) {
        offsets[i] = y < shape[0] ? y * pitch + x : offsets[std::max(i - 1, 0)];
        x = x + lanes < shape[1] ? x + lanes : 0;
        y += x == 0;
      }
      fold<Op, false>(d, planes, [&](int i) { return offsets[i]; }, step.target, all_taps);
    }
  }

 private:
  static constexpr int vectors = 8;
  static constexpr bool may_slide = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;  // it takes 32 registers

  static bool runs_down_a_column(std::span<const tap> taps, int pitch) {
    const auto leaps = [pitch](const tap& at, const tap& next) { return next.offset != at.offset + pitch; };
    return !taps.empty() && std::ranges::adjacent_find(taps, leaps) == taps.end();
  }

  /// Folds the vectors at `cells + offset(i)` in registers. If they and the taps both run down a column, each
  /// vector `Slides` on to the value that its lower neighbour has just read.
  template <fold_op Op, bool Slides, class D, class Total, class Offset>
  HWY_INLINE void fold(D d, Total* cells, Offset offset, int target, std::span<const tap> taps) {
    if (has_one_pass_ || input_.is_done()) output_.advance<vectors>();
    input_.advance<vectors>();
    hn::Vec<D> totals[vectors];
    for (auto& total : totals) total = hn::Set(d, identity<Total, Op>());
    [[maybe_unused]] hn::Vec<D> centers[vectors];
    if constexpr (Op == fold_op::average)
      for (int i = 0; i < vectors; ++i)
        centers[i] = hn::LoadU(d, cells + taps[taps.size() / 2].offset + offset(i));
    hn::Vec<D> values[vectors];
    if constexpr (Slides)
      for (int i = 1; i < vectors; ++i) values[i] = hn::LoadU(d, cells + taps[0].offset + offset(i - 1));
    for (const tap& at : taps)
      for (int i = 0; i < vectors; ++i) {
        values[i] = Slides && i + 1 < vectors ? values[i + 1] : hn::LoadU(d, cells + at.offset + offset(i));
        if constexpr (Op == fold_op::average)
          totals[i] = fused(hn::Set(d, at.narrow_weight), centers[i] - values[i], totals[i]);
        else
          totals[i] = fold_in<Op>(d, totals[i], values[i], at);
      }
    if constexpr (Op == fold_op::average)
      for (int i = 0; i < vectors; ++i)
        totals[i] = fused(totals[i], hn::Set(d, -1 / average_gain), centers[i]);
    for (int i = 0; i < vectors; ++i) hn::Store(totals[i], d, cells + target + offset(i));
  }

  prefetcher input_;
  prefetcher output_;
  bool has_one_pass_;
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
