// Screens one tile: it finds each row's two lowest scores, and the limit under which a center is a candidate.
#if defined(TESSERA_CPU_SCREEN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_SCREEN_INL
#undef TESSERA_CPU_SCREEN_INL
#else
#define TESSERA_CPU_SCREEN_INL
#endif

#include "kernels/cpu/kmeans/product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

inline constexpr hn::RebindToFloat<decltype(i32)> f32;

class screened_tile {
 public:
  screened_tile(const rounded_centers& centers, screen_bound bound, bool keeps_scores)
      : centers_(centers),
        bound_(bound),
        scores_(keeps_scores ? sizeof(std::int32_t) * tile_height * (centers.k + 1) : 0) {}

  /// Scores the listed centers for a tile. `next` is the tile to fetch meanwhile.
  HWY_INLINE void screen(const row_tiles& tiles, index_t tile, index_t next, const center_list& list) {
    if (keeps_scores())
      find_two_lowest<true>(tiles.words(tile), list, tiles.words(next));
    else
      find_two_lowest<false>(tiles.words(tile), list, tiles.words(next));
    // The padding center can win a row that the caller has changed to NaN since validation.
    const label_t last = centers_.k - 1;
    for (label_t& each : label) each = std::min(each, last);
    find_limits(tiles.half_norms(tile), tiles.residuals(tile));
  }

  bool keeps_scores() const { return scores_.size() > 0; }
  /// Returns the scores of the center at a place in the list.
  const std::int32_t* scores(int place) const {
    return scores_.as<std::int32_t>() + index_t{place} * tile_height;
  }

  /// Bit i is row i, and is set if its score is at most its limit.
  HWY_INLINE std::uint64_t within_limits(const std::int32_t* scores) const {
    std::uint64_t rows = 0;
    for (int i = 0; i < tile_height; i += i32_lanes)
      rows |= std::uint64_t{lane_bits(hn::Not(hn::Load(i32, scores + i) > hn::Load(i32, limits + i)))} << i;
    return rows;
  }

  HWY_ALIGN std::int32_t best[tile_height];
  HWY_ALIGN std::int32_t second[tile_height];
  HWY_ALIGN label_t label[tile_height];
  HWY_ALIGN float label_residuals[tile_height];
  HWY_ALIGN std::int32_t limits[tile_height];

 private:
  template <bool KeepsScores>
  HWY_NOINLINE void find_two_lowest(const std::int32_t* words, const center_list& list,
                                    const std::int32_t* next) {
    for (int i = 0; i < tile_height; ++i) best[i] = second[i] = label[i] = INT32_MAX;
    auto* kept = scores_.as<std::int32_t>();
    const int* listed = list.data();
    score_tile(words, centers_, list, next,
               [&]<int Centers>(int v, int first, const i32_vector(&scores)[Centers]) HWY_ATTR {
                 const int at = v * i32_lanes;
                 i32_vector lowest = hn::Load(i32, best + at);
                 i32_vector runner_up = hn::Load(i32, second + at);
                 i32_vector winner = hn::Load(i32, label + at);
#pragma GCC unroll 8
                 for (int c = 0; c < Centers; ++c) {
                   if constexpr (KeepsScores)
                     hn::Store(scores[c], i32, kept + index_t{first + c} * tile_height + at);
                   runner_up = hn::Min(runner_up, hn::Max(lowest, scores[c]));
                   winner = hn::IfThenElse(scores[c] < lowest, hn::Set(i32, listed[first + c]), winner);
                   lowest = hn::Min(lowest, scores[c]);
                 }
                 hn::Store(lowest, i32, best + at);
                 hn::Store(runner_up, i32, second + at);
                 hn::Store(winner, i32, label + at);
               });
  }

  /// The compiler vectorises `screen_bound::limit`, which the GPU uses too.
  HWY_INLINE void find_limits(const std::int32_t* HWY_RESTRICT half_norms,
                              const std::int32_t* HWY_RESTRICT residuals) {
    // Finite residuals hardly differ, and a gather takes as long as a few scores of narrow rows.
    for (int i = 0; i < tile_height; i += i32_lanes)
      hn::Store(centers_.outside > 0
                    ? hn::GatherIndex(f32, centers_.residuals.data(), hn::Load(i32, label + i))
                    : hn::Set(f32, centers_.widest_residual),
                f32, label_residuals + i);
    const screen_bound bound = bound_;
    for (int i = 0; i < tile_height; ++i) {
      constexpr float above_all = 0x1p31F - 128;  // but below the padding center's score
      const float limit = bound.limit(static_cast<float>(half_norms[i] + best[i]),
                                      std::bit_cast<float>(residuals[i]), label_residuals[i]);
      limits[i] =
          std::max(static_cast<std::int32_t>(limit < above_all ? limit : above_all) - half_norms[i], best[i]);
    }
  }

  const rounded_centers& centers_;
  screen_bound bound_;
  buffer scores_;
};

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
