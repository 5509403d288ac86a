// The reference distance in SIMD: for one point with a lane a strand, and for a panel with a lane a point.
#if defined(TESSERA_CPU_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_DISTANCE_INL
#undef TESSERA_CPU_DISTANCE_INL
#else
#define TESSERA_CPU_DISTANCE_INL
#endif

#include "kernels/common/views.hpp"
#include "kernels/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

/// Between two padded rows.
HWY_INLINE double distance(const double* a, const double* b, int pitch) {
  constexpr int vectors = strands / f64_lanes;
  f64_vector sums[vectors];
  for (f64_vector& sum : sums) sum = hn::Zero(f64);
  for (int j = 0; j < pitch; j += strands)
    for (int v = 0; v < vectors; ++v) {
      const f64_vector d = hn::LoadU(f64, a + j + v * f64_lanes) - hn::LoadU(f64, b + j + v * f64_lanes);
      sums[v] = fused(d, d, sums[v]);
    }
  for (int half = vectors / 2; half > 0; half /= 2)
    for (int v = 0; v < half; ++v) sums[v] = sums[v] + sums[v + half];
  return sum_of_lanes(sums[0]);
}

/// The nearest of centers `candidate(0)` to `candidate(count - 1)`, which ascend so that a tie goes low.
template <class Candidate>
HWY_INLINE label_t nearest_among(const double* point, const center_table& centers, index_t count,
                                 Candidate candidate) {
  label_t nearest = 0;
  double best = HUGE_VAL;
  for (int i = 0; i < count; ++i) {
    const double found = distance(point, centers[candidate(i)], pitch_of(centers.columns));
    nearest = found < best ? candidate(i) : nearest;
    best = std::min(found, best);
  }
  return nearest;
}

/// Distances for as many of a panel's points as suit the registers.
struct panel_slice {
  static constexpr int vectors = 4;
  static constexpr int points = vectors * f64_lanes;

  f64_vector sums[vectors];
};

/// The fold of strands First, First + Step and so on, which must hold a column. The rest would add zeros.
template <int First = 0, int Step = 1>
HWY_INLINE panel_slice slice_distances(const double* slice, const double* center, int columns) {
  panel_slice result;
  if constexpr (Step == strands) {
    const auto difference = [&](int j, int v) HWY_ATTR {
      return hn::Load(f64, slice + index_t{j} * point_panels::height + v * f64_lanes) -
             hn::Set(f64, center[j]);
    };
    for (int v = 0; v < panel_slice::vectors; ++v)
      result.sums[v] = difference(First, v) * difference(First, v);
    for (int j = First + strands; j < columns; j += strands)
      for (int v = 0; v < panel_slice::vectors; ++v)
        result.sums[v] = fused(difference(j, v), difference(j, v), result.sums[v]);
  } else {
    result = slice_distances<First, 2 * Step>(slice, center, columns);
    if (First + Step >= columns) return result;
    const panel_slice other = slice_distances<First + Step, 2 * Step>(slice, center, columns);
    for (int v = 0; v < panel_slice::vectors; ++v) result.sums[v] = result.sums[v] + other.sums[v];
  }
  return result;
}

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
