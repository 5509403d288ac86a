// Updates the lower bounds of a tile, which skipping.hpp defines.
#if defined(TESSERA_CPU_LOWER_BOUNDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_LOWER_BOUNDS_INL
#undef TESSERA_CPU_LOWER_BOUNDS_INL
#else
#define TESSERA_CPU_LOWER_BOUNDS_INL
#endif

#include "kernels/cpu/kmeans/screen-inl.hpp"
#include "kernels/cpu/kmeans/skipping.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

/// Subtracts the drift from the bounds, and lists the centers whose bound is not positive. Every anchor is
/// among them. A duplicate is left out, but its bound stays non-positive for when it becomes unique.
HWY_INLINE void list_candidates(const tile_lower_bounds& bounds, index_t tile, const rounded_centers& centers,
                                center_list& list) {
  const int k = centers.k;
  auto drift = hn::Zero(f32);
  for (int i = 0; i < tile_height; i += i32_lanes)
    drift = hn::Max(drift, hn::GatherIndex(f32, bounds.anchor_drift,
                                           hn::LoadU(i32, bounds.anchors + tile * tile_height + i)));
  // Scores are rounded down, so a new anchor can be up to sqrt(2) farther than the old one. The rest of the
  // 1.5 covers float32's rounding.
  drift = hn::MaxOfLanes(f32, drift) + hn::Set(f32, 1.5F);

  float* lower_bounds = bounds.values + tile * bounds.pitch;
  list.replace([&](int* out) HWY_ATTR {
    int count = 0;
    for (int first = 0; first < k; first += i32_lanes) {
      const auto lower_bound =
          hn::LoadU(f32, lower_bounds + first) - (drift + hn::LoadU(f32, bounds.drift + first));
      hn::StoreU(lower_bound, f32, lower_bounds + first);
      unsigned closed = lane_bits(hn::RebindMask(i32, lower_bound <= hn::Zero(f32)));
      if (k - first < i32_lanes) closed &= (1U << (k - first)) - 1;
      for_each_bit(closed, [&](int lane) {
        if (centers.duplicates.can_win(first + lane)) out[count++] = first + lane;
      });
    }
    return count;
  });
}

/// Computes new lower bounds for the listed centers from their scores, and stores the new anchors.
HWY_INLINE void renew_bounds(const tile_lower_bounds& bounds, const row_tiles& tiles, index_t tile,
                             const center_list& list, const screened_tile& screened) {
  const std::int32_t* half_norms = tiles.half_norms(tile);
  const auto distance = [&](const std::int32_t* scores, int i, float rounded_away) HWY_ATTR {
    const auto half = hn::ConvertTo(f32, hn::Load(i32, half_norms + i) + hn::Load(i32, scores + i));
    return hn::Sqrt(hn::Max(hn::MulAdd(half, hn::Set(f32, 2), hn::Set(f32, rounded_away)), hn::Zero(f32)));
  };

  // A center's residual changes from pass to pass, but never exceeds this while it is finite.
  const float any_residual = std::sqrt(static_cast<float>(tiles.pairs) / 2) + 1;
  hn::Vec<decltype(f32)> upper_bound[tile_vectors];
  for (int v = 0, i = 0; v < tile_vectors; ++v, i += i32_lanes) {
    const auto row_residual = hn::BitCast(f32, hn::Load(i32, tiles.residuals(tile) + i));
    const auto anchor_residual =
        hn::Max(hn::Load(f32, screened.label_residuals + i), hn::Set(f32, any_residual));
    upper_bound[v] = distance(screened.best, i, 2) + row_residual + row_residual + anchor_residual +
                     hn::Set(f32, any_residual);
    hn::StoreU(hn::Load(i32, screened.label + i), i32, bounds.anchors + tile * tile_height + i);
  }

  float* lower_bounds = bounds.values + tile * bounds.pitch;
  for (int place = 0; place < list.size(); ++place) {
    auto least = hn::Set(f32, HUGE_VALF);
    for (int v = 0; v < tile_vectors; ++v)
      least = hn::Min(least, distance(screened.scores(place), v * i32_lanes, 0) - upper_bound[v]);
    lower_bounds[list[place]] = hn::GetLane(hn::MinOfLanes(f32, least));
  }
}

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
