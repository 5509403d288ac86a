// Every filter but the median: a short program of passes over planes in a team's scratch.
// A back end supplies `Passes`, which is made for each piece. Its `run` must fold a cell's taps in their
// order.
#pragma once
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/filter_jobs.hpp"
#include "kernels/common/array/staging.hpp"

namespace tessera::kernels::tiled {

/// Returns the value that a fold starts from, which `border::crop` also puts outside the image.
template <class Total, fold_op Op>
TESSERA_DEVICE_INLINE constexpr Total identity() {
  using limits = std::numeric_limits<Total>;
  if (Op == fold_op::weighted_sum || Op == fold_op::average) return 0;
  if (Op == fold_op::minimum) return limits::has_infinity ? limits::infinity() : limits::max();
  return limits::has_infinity ? -limits::infinity() : 0;
}

template <class Total>
TESSERA_DEVICE_INLINE Total weight_of(const tap& at) {
  return std::is_same_v<Total, float> ? at.narrow_weight : at.weight;
}

template <class T, class Total>
TESSERA_DEVICE_INLINE T round_to(Total total) {
  if constexpr (std::is_floating_point_v<T>)
    return with_fixed_nan(static_cast<T>(total));
  else
    return detail::least<int>(std::rint(total), std::numeric_limits<T>::max());
}

/// A team's work on one piece. One run of the program suffices for ordinary pixels. If a result may be wrong,
/// the program runs again and corrects only such results. So the cut into pieces changes no bit.
template <class T, class Total, class Passes>
class piece_filter {
 public:
  TESSERA_DEVICE_INLINE piece_filter(team group, tile<const T, 2> in, tile<T, 2> out, const pass_job& job)
      : group_(group),
        in_(in),
        out_(out),
        job_(job),
        planes_(group.scratch<Total>(job.scratch_elements)),
        padded_(tile<Total, 2>::dense(planes_, job.window.around(in.shape), job.pitch)),
        passes_(in, out, padded_, job) {}

  template <fold_op Op>
  TESSERA_DEVICE_INLINE void write_extremes() {
    fold<Op>();
    map_cells(group_, plane(job_.totals), out_, [](T extreme) { return extreme; });
    if constexpr (std::is_floating_point_v<T>) restore_nans<Op>();
  }

  TESSERA_DEVICE_INLINE void write_sums() {
    if (job_.divides_by_coverage) compute_coverage();
    fold<fold_op::weighted_sum>();
    const tile<Total, 2> totals = plane(job_.totals);
    const tile<Total, 2> coverage = plane(job_.coverage);
    if (job_.divides_by_coverage)
      group_.fill(out_, [=](int y, int x) { return round_to<T>(totals(y, x) / coverage(y, x)); });
    else if (const Total divisor = job_.divisor; divisor != 1)
      map_cells(group_, totals, out_, [=](Total sum) { return round_to<T>(sum / divisor); });
    else
      map_cells(group_, totals, out_, [](Total sum) { return round_to<T>(sum); });

    // A total that is wider than the pixels has the range for any sum, and its error vanishes in rounding.
    if constexpr (std::is_same_v<T, Total>) redo_overflows();
    if constexpr (std::is_same_v<T, double>)
      if (job_.is_average && may_be_out_of_range()) clamp_to_windows();
  }

  TESSERA_DEVICE_INLINE void write_averages() {
    fold<fold_op::average>();
    map_cells(group_, plane(job_.totals), out_, [](T average) { return average; });
    if (redo_overflows()) clamp_to_windows();
  }

 private:
  TESSERA_DEVICE_INLINE tile<Total, 2> plane(int offset) const {
    return tile<Total, 2>::dense(planes_ + offset, in_.shape, job_.pitch);
  }

  TESSERA_DEVICE_INLINE static bool is_finite(T value) {
    return std::fabs(value) <= std::numeric_limits<T>::max();
  }

  template <fold_op Op>
  TESSERA_DEVICE_INLINE void run_program() {
    group_.sync();
    for (int i = 0; i < job_.pass_count; ++i) {
      const pass step = job_.passes[i];
      passes_.template run<Op>(planes_, job_.pitch, {{in_.shape[0] + step.extra_rows, in_.shape[1]}}, step,
                               job_.taps + step.first_tap);
      group_.sync();
    }
  }

  template <fold_op Op>
  TESSERA_DEVICE_INLINE void load() {
    stage(group_, in_, padded_, job_.window.corner(), job_.mode,
          job_.mode == border::crop ? identity<Total, Op>() : static_cast<Total>(static_cast<T>(job_.fill)));
  }

  /// Leaves the fold of each window in the totals.
  template <fold_op Op>
  TESSERA_DEVICE_INLINE void fold() {
    load<Op>();
    run_program<Op>();
  }

  TESSERA_DEVICE_INLINE void compute_coverage() {
    group_.for_each(padded_.shape, [in = in_, padded = padded_, corner = job_.window.corner()](int y, int x) {
      padded(y, x) = in.contains(y - corner[0], x - corner[1]);
    });
    run_program<fold_op::weighted_sum>();
    group_.for_each(in_.shape, [coverage = plane(job_.coverage), totals = plane(job_.totals)](int y, int x) {
      coverage(y, x) = totals(y, x);
    });
  }

  /// The folds skip NaN. A window that holds nothing else leaves both of them at their identities.
  template <fold_op Op>
  TESSERA_DEVICE_INLINE void restore_nans() {
    constexpr T untouched = identity<T, Op>();
    const tile<Total, 2> totals = plane(job_.totals);
    if (!any_cell(group_, totals, totals, [](T extreme, T) { return extreme == untouched; })) return;
    fold<Op == fold_op::minimum ? fold_op::maximum : fold_op::minimum>();
    group_.for_each(in_.shape, [out = out_, totals](int y, int x) {
      if (out(y, x) == untouched && totals(y, x) == -untouched) out(y, x) = static_cast<T>(__builtin_nan(""));
    });
  }

  /// A sum may overflow on its way to a result that fits, so this repeats it with scaled-down pixels. Returns
  /// whether any sum overflowed.
  TESSERA_DEVICE_INLINE bool redo_overflows() {
    const tile<Total, 2> totals = plane(job_.totals);
    if (!any_cell(group_, totals, totals, [](T sum, T) { return !is_finite(sum); })) return false;
    const T headroom = job_.headroom;
    load<fold_op::weighted_sum>();
    group_.sync();
    group_.for_each(padded_.shape,
                    [padded = padded_, shrink = 1 / headroom](int y, int x) { padded(y, x) *= shrink; });
    run_program<fold_op::weighted_sum>();
    group_.for_each(
        in_.shape, [out = out_, totals, coverage = plane(job_.coverage), headroom,
                    is_cropped = job_.divides_by_coverage, divisor = T(job_.divisor)](int y, int x) {
          if (!is_finite(out(y, x)))
            out(y, x) = with_fixed_nan(totals(y, x) / (is_cropped ? coverage(y, x) : divisor) * headroom);
        });
    return true;
  }

  /// Rounding can carry an average past its window's maximum h by at most e * |h|, e ~ (height + width) *
  /// eps. That needs sum(w * (h - x)) < e * |h|, and the center has w >= 1 / area. So such an average has
  /// |average - center| <= e * area * |h|. The same holds for the minimum.
  TESSERA_DEVICE_INLINE bool may_be_out_of_range() const {
    const window_shape& window = job_.window;
    const T tolerance = 8 * std::numeric_limits<T>::epsilon() * (window.height + window.width + 4) *
                        window.height * window.width;
    const auto is_suspect = [tolerance](T average, T center) {
      const T apart = std::fabs(average - center);
      return (apart > 0) & (apart <= tolerance * std::fabs(average));
    };
    return any_cell(group_, out_, in_, is_suspect);
  }

  TESSERA_DEVICE_INLINE void clamp_to_windows() {
    group_.sync();
    const tile<Total, 2> totals = plane(job_.totals);
    fold<fold_op::minimum>();
    group_.for_each(in_.shape, [out = out_, totals](int y, int x) {
      out(y, x) = detail::greatest(out(y, x), totals(y, x));
    });
    fold<fold_op::maximum>();
    group_.for_each(in_.shape, [out = out_, totals](int y, int x) {
      out(y, x) = detail::least(out(y, x), totals(y, x));
    });
  }

  team group_;
  tile<const T, 2> in_;
  tile<T, 2> out_;
  const pass_job& job_;
  Total* planes_;
  tile<Total, 2> padded_;
  Passes passes_;
};

template <class T, class Total, fold_op Op, class Passes>
struct pass_filter {
  pass_job job;

  TESSERA_DEVICE_INLINE void operator()(team group, tile<const T, 2> in, tile<T, 2> out) const {
    piece_filter<T, Total, Passes> piece(group, in, out, job);
    if constexpr (Op == fold_op::weighted_sum)
      piece.write_sums();
    else if constexpr (Op == fold_op::average)
      piece.write_averages();
    else
      piece.template write_extremes<Op>();
  }
};

/// Calls `launch(T{}, filter)` with the `pass_filter` for a type and a job.
template <class Passes, class Launch>
void visit_pass_filter(dtype type, const pass_job& job, Launch launch) {
  visit_pixel(type, [&]<class T>(T pixel) {
    if (job.op == fold_op::minimum) return launch(pixel, pass_filter<T, T, fold_op::minimum, Passes>{job});
    if (job.op == fold_op::maximum) return launch(pixel, pass_filter<T, T, fold_op::maximum, Passes>{job});
    if constexpr (std::is_same_v<T, float>)
      if (job.op == fold_op::average) return launch(pixel, pass_filter<T, T, fold_op::average, Passes>{job});
    // Bytes are always summed in float32, uint16 and float64 never, and float32 either way.
    if constexpr (std::is_same_v<T, std::uint8_t> || std::is_same_v<T, float>)
      if (!job.sums_in_float64)
        return launch(pixel, pass_filter<T, float, fold_op::weighted_sum, Passes>{job});
    if constexpr (!std::is_same_v<T, std::uint8_t>)
      launch(pixel, pass_filter<T, double, fold_op::weighted_sum, Passes>{job});
  });
}

}  // namespace tessera::kernels::tiled
