// The int16 product of one tile of rows with every center.
#if defined(TESSERA_CPU_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_PRODUCT_INL
#undef TESSERA_CPU_PRODUCT_INL
#else
#define TESSERA_CPU_PRODUCT_INL
#endif

#include "kernels/cpu/kmeans/round.hpp"
#include "kernels/cpu/kmeans/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

// A group's scores, one vector for each center and row vector, fill the registers that the operands leave.
inline constexpr bool has_32_registers = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;
inline constexpr int tile_vectors = has_32_registers ? 4 : 2;
inline constexpr int group_centers = has_32_registers ? 6 : 4;
inline constexpr int tile_height = tile_vectors * i32_lanes;

/// Lists centers in ascending order. The padding center follows the last, so they can be taken in pairs.
class center_list {
 public:
  /// Starts with every center that is not a duplicate.
  explicit center_list(const rounded_centers& all) : centers_(all.k + 1) {
    replace([&](int* out) {
      int count = 0;
      for (int center = 0; center < all.k; ++center)
        if (all.duplicates.can_win(center)) out[count++] = center;
      return count;
    });
  }

  int size() const { return count_; }
  const int* data() const { return centers_.data(); }
  int operator[](int i) const { return centers_[i]; }

  /// `fill(out)` writes the new centers, and returns their number.
  template <class Fill>
  HWY_INLINE void replace(Fill fill) {
    count_ = fill(centers_.data());
    centers_[count_] = static_cast<int>(centers_.size()) - 1;
  }

 private:
  std::vector<int> centers_;
  int count_ = 0;
};

/// Scores `Centers` centers from place `first` of a list on. Each pair of columns prefetches from `ahead`.
template <int Centers, class Take>
HWY_INLINE void score_group(const std::int32_t* words, const rounded_centers& centers, const int* list,
                            int first, const std::int32_t* ahead, Take take) {
  const index_t pairs = centers.pairs;
  const std::int32_t* center_words[Centers];
  i32_vector scores[tile_vectors][Centers];
#pragma GCC unroll 8
  for (int c = 0; c < Centers; ++c) {
    center_words[c] = centers[list[first + c]];
#pragma GCC unroll 8
    for (auto& row_scores : scores) row_scores[c] = hn::Set(i32, centers.half_norms[list[first + c]]);
  }

  index_t pair = 0;
  do {
    __builtin_prefetch(ahead + pair * 16, 0, 2);
    i32_vector rows[tile_vectors];
#pragma GCC unroll 8
    for (int v = 0; v < tile_vectors; ++v)
      rows[v] = hn::Load(i32, words + pair * tile_height + v * i32_lanes);
#pragma GCC unroll 8
    for (int c = 0; c < Centers; ++c) {
      const i32_vector center = hn::Set(i32, center_words[c][pair]);
#pragma GCC unroll 8
      for (int v = 0; v < tile_vectors; ++v) scores[v][c] = add_pair_products(scores[v][c], rows[v], center);
    }
  } while (++pair < pairs);

#pragma GCC unroll 8
  for (int v = 0; v < tile_vectors; ++v) take(v, first, scores[v]);
}

/// Calls `take(v, first, scores)` for each row vector and each group of the list, which starts at place
/// `first`. Meanwhile it fetches the tile at `next`, a part with each of the first groups.
template <class Take>
HWY_INLINE void score_tile(const std::int32_t* words, const rounded_centers& centers, const center_list& list,
                           const std::int32_t* next, Take take) {
  const index_t part = index_t{centers.pairs} * 16;
  const std::int32_t* last_part = next + (tile_height - 1) / 16 * part;
  const int count = round_up(list.size(), 2);
  int first = 0;
  for (; first + group_centers <= count; first += group_centers, next = std::min(next + part, last_part))
    score_group<group_centers>(words, centers, list.data(), first, next, take);
  for (; first < count; first += 2, next = std::min(next + part, last_part))
    score_group<2>(words, centers, list.data(), first, next, take);
}

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
