// The reference distance in SIMD. A lane holds a partial sum of one point, or one point of a panel.
#if defined(TESSERA_CPU_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_DISTANCE_INL
#undef TESSERA_CPU_DISTANCE_INL
#else
#define TESSERA_CPU_DISTANCE_INL
#endif

#include <array>

#include "kernels/common/kmeans/views.hpp"
#include "kernels/cpu/kmeans/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

using squares = distance_rule<formula::squares>;

/// These are `Rule::join` and `Rule::step` in every lane.
template <class Rule>
HWY_INLINE f64_vector join(f64_vector a, f64_vector b) {
  return Rule::kind == formula::largest ? hn::Max(a, b) : a + b;
}

template <class Rule>
HWY_INLINE f64_vector step(f64_vector partial, f64_vector x, f64_vector center) {
  const f64_vector d = x - center;
  if constexpr (Rule::from_dot) return fused(x, center, partial);
  if constexpr (Rule::kind == formula::squares) return fused(d, d, partial);
  if constexpr (Rule::kind == formula::cubes) return fused(d * d, hn::Abs(d), partial);
  return join<Rule>(partial, hn::Abs(d));
}

/// Folds `a` with each of `others`. A partial sum is bound by latency, so several take as long as one.
template <class Rule, std::size_t Count>
HWY_INLINE std::array<double, Count> fold_columns(const double* a, std::array<const double*, Count> others,
                                                  int pitch) {
  constexpr int vectors = partial_sums / f64_lanes;
  f64_vector sums[Count][vectors];
  for (auto& own : sums)
    for (f64_vector& sum : own) sum = hn::Zero(f64);
  for (int j = 0; j < pitch; j += partial_sums)
    for (std::size_t other = 0; other < Count; ++other)
      for (int v = 0, at = j; v < vectors; ++v, at += f64_lanes)
        sums[other][v] =
            step<Rule>(sums[other][v], hn::LoadU(f64, a + at), hn::LoadU(f64, others[other] + at));
  std::array<double, Count> folded;
  for (std::size_t other = 0; other < Count; ++other) {
    double lanes[partial_sums];
    for (int v = 0; v < vectors; ++v) hn::StoreU(sums[other][v], f64, lanes + v * f64_lanes);
    folded[other] = fold<partial_sums>(lanes, Rule::join);
  }
  return folded;
}

HWY_INLINE double squared_norm(const double* a, int pitch) {
  return fold_columns<distance_rule<formula::cosine>, 1>(a, {a}, pitch)[0];
}

/// Returns the distances from one padded row to each of some others.
template <class Rule, std::size_t Count>
HWY_INLINE std::array<double, Count> distances(const double* a, std::array<const double*, Count> others,
                                               int pitch) {
  std::array<double, Count> found = fold_columns<Rule>(a, others, pitch);
  for (std::size_t other = 0; Rule::from_dot && other < Count; ++other)
    found[other] = Rule::finish(found[other], squared_norm(a, pitch), squared_norm(others[other], pitch));
  return found;
}

template <class Rule = squares>
HWY_INLINE double distance(const double* a, const double* b, int pitch) {
  return distances<Rule, 1>(a, {b}, pitch)[0];
}

/// Returns the nearest of centers `candidate(0)` to `candidate(count - 1)`. They ascend, so a tie goes low.
template <class Rule = squares, class Candidate>
HWY_INLINE label_t nearest_among(const double* point, const center_table& centers, index_t count,
                                 Candidate candidate) {
  label_t nearest = 0;
  double best = HUGE_VAL;
  for (int i = 0; i < count; i += 2) {
    const label_t pair[] = {candidate(i), candidate(i + 1 < count ? i + 1 : i)};
    const auto found =
        distances<Rule, 2>(point, {centers[pair[0]], centers[pair[1]]}, pitch_of(centers.columns));
    for (int which = 0; which < 2; ++which) {
      nearest = found[which] < best ? pair[which] : nearest;
      best = std::min(found[which], best);
    }
  }
  return nearest;
}

/// Distances for as many of a panel's points as suit the registers.
struct panel_slice {
  static constexpr int vectors = 4;
  static constexpr int points = vectors * f64_lanes;

  f64_vector sums[vectors];
};

/// Folds partial sums First, First + Step and so on, where First < columns. It skips the empty ones.
template <class Rule = squares, int First = 0, int Step = 1>
HWY_INLINE panel_slice fold_slice(const double* slice, const double* center, int columns) {
  panel_slice result;
  if constexpr (Step == partial_sums) {
    for (f64_vector& sum : result.sums) sum = hn::Zero(f64);
    int j = First;
    do {
      for (int v = 0; v < panel_slice::vectors; ++v)
        result.sums[v] = step<Rule>(result.sums[v],
                                    hn::Load(f64, slice + index_t{j} * point_panels::height + v * f64_lanes),
                                    hn::Set(f64, center[j]));
    } while ((j += partial_sums) < columns);
  } else {
    result = fold_slice<Rule, First, 2 * Step>(slice, center, columns);
    if (First + Step >= columns) return result;
    const panel_slice other = fold_slice<Rule, First + Step, 2 * Step>(slice, center, columns);
    for (int v = 0; v < panel_slice::vectors; ++v) result.sums[v] = join<Rule>(result.sums[v], other.sums[v]);
  }
  return result;
}

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
