// Labels the rows that the screen leaves undecided.
#if defined(TESSERA_CPU_RECHECK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_RECHECK_INL
#undef TESSERA_CPU_RECHECK_INL
#else
#define TESSERA_CPU_RECHECK_INL
#endif

#include <array>
#include <utility>
#include <vector>

#include "kernels/cpu/kmeans/accumulate.hpp"
#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/load-inl.hpp"
#include "kernels/cpu/kmeans/screen-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

/// Finds every center under an undecided row's limit, and lets the reference distance choose among those.
/// If the screen kept no scores, the rows gather in a tile of their own, which is scored again.
class rechecker {
 public:
  rechecker(const point_rows& rows, const center_table& centers, const rounded_centers& rounded,
            bool rescores, labeller& out)
      : centers_(centers),
        rounded_(rounded),
        out_(out),
        block_(rows),
        words_(rescores ? sizeof(std::int32_t) * tile_height * rounded.pairs : 0) {
    std::fill_n(words_.as<std::int32_t>(), words_.size() / sizeof(std::int32_t), 0);
  }

  /// Bit i of `undecided` is row `rows[i]` of a tile. A list that is scored again holds every center.
  HWY_NOINLINE void add(std::uint64_t undecided, row_choice rows, const std::int32_t* words,
                        const center_list& list, const screened_tile& screened) {
    if (screened.keeps_scores() && count_ + std::popcount(undecided) > tile_height) flush(list);
    int slots[tile_height];
    for_each_bit(undecided, [&](int lane) HWY_ATTR {
      if (count_ == tile_height) flush(list);
      const int slot = slots[lane] = count_++;
      rows_[slot] = rows[lane];
      block_.prefetch(rows[lane]);
      if (screened.keeps_scores()) return;
      limits_[slot] = screened.limits[lane];
      for (index_t at = 0, end = index_t{rounded_.pairs} * tile_height; at < end; at += tile_height)
        words_.as<std::int32_t>()[at + slot] = words[at + lane];
    });
    for (int place = 0; screened.keeps_scores() && place < list.size(); ++place)
      for_each_bit(screened.within_limits(screened.scores(place)) & undecided,
                   [&](int lane) { candidates_[slots[lane]].push_back(list[place]); });
  }

  HWY_NOINLINE void flush(const center_list& list) {
    if (count_ == 0) return;
    if (words_.size() > 0) rescore(list);
    label_t nearest[tile_height];
    block_.for_each({.list = rows_}, count_, [&](int i, const double* point) HWY_ATTR {
      const std::vector<label_t>& candidates = candidates_[i];
      nearest[i] =
          nearest_among(point, centers_, std::ssize(candidates), [&](int c) { return candidates[c]; });
      candidates_[i].clear();
    });
    out_.relabel(rows_, count_, nearest);
    out_.count_rechecked(std::exchange(count_, 0));
  }

 private:
  void rescore(const center_list& list) {
    std::fill(limits_ + count_, limits_ + tile_height, INT32_MIN);
    const std::int32_t* words = words_.as<std::int32_t>();
    score_tile(words, rounded_, list, words,
               [&]<int Centers>(int v, int first, const i32_vector(&scores)[Centers]) HWY_ATTR {
                 const i32_vector limit = hn::LoadU(i32, limits_ + v * i32_lanes);
#pragma GCC unroll 8
                 for (int c = 0; c < Centers; ++c) found_[v][c] = lane_bits(hn::Not(scores[c] > limit));
                 if (v == tile_vectors - 1) add_candidates(list.data() + first, Centers);
               });
  }

  HWY_NOINLINE void add_candidates(const int* group, int count) {
    for (int c = 0; c < count && group[c] < centers_.k; ++c) {
      std::uint64_t slots = 0;
      for (int v = 0; v < tile_vectors; ++v) slots |= std::uint64_t{found_[v][c]} << v * i32_lanes;
      for_each_bit(slots, [&](int slot) { candidates_[slot].push_back(group[c]); });
    }
  }

  const center_table& centers_;
  const rounded_centers& rounded_;
  labeller& out_;
  point_block block_;
  int count_ = 0;
  int rows_[tile_height];
  std::array<std::vector<label_t>, tile_height> candidates_;

  // These members serve only for scoring again.
  buffer words_;
  std::int32_t limits_[tile_height];
  unsigned found_[tile_vectors][group_centers];
};

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
