// Settles the rows that the screen leaves undecided.
#if defined(TESSERA_CPU_RECHECK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_RECHECK_INL
#undef TESSERA_CPU_RECHECK_INL
#else
#define TESSERA_CPU_RECHECK_INL
#endif

#include <array>
#include <utility>
#include <vector>

#include "kernels/cpu/accumulate.hpp"
#include "kernels/cpu/distance-inl.hpp"
#include "kernels/cpu/load-inl.hpp"
#include "kernels/cpu/product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

/// Gathers undecided rows into a tile, scores it again to find every center under each row's limit, and
/// lets the reference distance choose among those.
class rechecker {
 public:
  rechecker(const point_rows& rows, const center_table& centers, const rounded_centers& rounded,
            labeller& out)
      : centers_(centers),
        rounded_(rounded),
        out_(out),
        block_(rows),
        words_(sizeof(std::int32_t) * tile_height * rounded.pairs) {
    std::fill_n(words_.as<std::int32_t>(), index_t{tile_height} * rounded.pairs, 0);
  }

  /// `words` points at the row's lane in its tile.
  void add(int row, const std::int32_t* words, std::int32_t score_limit) {
    std::int32_t* lane = words_.as<std::int32_t>() + count_;
    for (index_t pair = 0, pairs = rounded_.pairs; pair < pairs; ++pair)
      lane[pair * tile_height] = words[pair * tile_height];
    block_.prefetch(row);
    rows_[count_] = row;
    limits_[count_] = score_limit;
    if (++count_ == tile_height) flush();
  }

  HWY_NOINLINE void flush() {
    if (count_ == 0) return;
    std::fill(limits_ + count_, limits_ + tile_height, INT32_MIN);
    const std::int32_t* words = words_.as<std::int32_t>();
    score_tile(words, rounded_, words,
               [&]<int Centers>(int v, int first, const i32_vector(&scores)[Centers]) HWY_ATTR {
                 const i32_vector limit = hn::LoadU(i32, limits_ + v * i32_lanes);
#pragma GCC unroll 8
                 for (int c = 0; c < Centers; ++c) found_[v][c] = lane_bits(hn::Not(scores[c] > limit));
                 if (v == tile_vectors - 1) note_candidates(first, Centers);
               });
    block_.for_each({.list = rows_}, count_, [&](int i, const double* point) HWY_ATTR {
      const std::vector<label_t>& candidates = candidates_[i];
      const label_t nearest =
          nearest_among(point, centers_, std::ssize(candidates), [&](int c) { return candidates[c]; });
      out_.relabel(rows_[i], 1, &nearest);
      candidates_[i].clear();
    });
    out_.count_rechecked(std::exchange(count_, 0));
  }

 private:
  HWY_NOINLINE void note_candidates(int first, int centers) {
    for (int c = 0; c < centers; ++c) {
      std::uint64_t lanes = 0;
      for (int v = 0; v < tile_vectors; ++v) lanes |= std::uint64_t{found_[v][c]} << v * i32_lanes;
      for (; lanes != 0; lanes &= lanes - 1) candidates_[std::countr_zero(lanes)].push_back(first + c);
    }
  }

  const center_table& centers_;
  const rounded_centers& rounded_;
  labeller& out_;
  point_block block_;
  buffer words_;
  int count_ = 0;
  int rows_[tile_height];
  std::int32_t limits_[tile_height];
  unsigned found_[tile_vectors][group_centers];
  std::array<std::vector<label_t>, tile_height> candidates_;
};

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
