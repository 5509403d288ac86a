// The int16 product of one tile of rows with every center.
#if defined(TESSERA_CPU_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_PRODUCT_INL
#undef TESSERA_CPU_PRODUCT_INL
#else
#define TESSERA_CPU_PRODUCT_INL
#endif

#include "kernels/cpu/round.hpp"
#include "kernels/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

// Scores, one vector a center and row vector, fill the registers that the operands leave.
inline constexpr bool has_32_registers = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;
inline constexpr int tile_vectors = has_32_registers ? 4 : 2;
inline constexpr int group_centers = has_32_registers ? 6 : 4;
inline constexpr int tile_height = tile_vectors * i32_lanes;

/// Scores `Centers` centers from `first` on.
/// Fetches one line from `ahead` on with each pair of columns.
template <int Centers, class Take>
HWY_INLINE void score_group(const std::int32_t* words, const rounded_centers& centers, int first,
                            const std::int32_t* ahead, Take take) {
  const index_t pairs = centers.pairs;
  const std::int32_t* center_words = centers.words.data() + first * pairs;
  i32_vector scores[tile_vectors][Centers];
#pragma GCC unroll 8
  for (int c = 0; c < Centers; ++c)
#pragma GCC unroll 8
    for (auto& row_scores : scores) row_scores[c] = hn::Set(i32, centers.half_norms[first + c]);

  index_t pair = 0;
  do {
    __builtin_prefetch(ahead + pair * 16, 0, 2);
    i32_vector rows[tile_vectors];
#pragma GCC unroll 8
    for (int v = 0; v < tile_vectors; ++v)
      rows[v] = hn::Load(i32, words + pair * tile_height + v * i32_lanes);
#pragma GCC unroll 8
    for (int c = 0; c < Centers; ++c) {
      const i32_vector center = hn::Set(i32, center_words[c * pairs + pair]);
#pragma GCC unroll 8
      for (int v = 0; v < tile_vectors; ++v) scores[v][c] = add_pair_products(scores[v][c], rows[v], center);
    }
  } while (++pair < pairs);

#pragma GCC unroll 8
  for (int v = 0; v < tile_vectors; ++v) take(v, first, scores[v]);
}

/// Calls `take(v, first, scores)` for each row vector and each group of centers, in ascending order.
/// Meanwhile it fetches the tile at `next`, a part with each of the first groups.
template <class Take>
HWY_INLINE void score_tile(const std::int32_t* words, const rounded_centers& centers,
                           const std::int32_t* next, Take take) {
  const index_t part = index_t{centers.pairs} * 16;
  const auto ahead = [&](int first) {
    return next + std::min(first / group_centers, (tile_height - 1) / 16) * part;
  };
  int first = 0;
  for (; first + group_centers <= centers.count; first += group_centers)
    score_group<group_centers>(words, centers, first, ahead(first), take);
  for (; first < centers.count; first += 2) score_group<2>(words, centers, first, ahead(first), take);
}

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
