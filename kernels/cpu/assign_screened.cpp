// Labels rows by the int16 screen: the two lowest scores of a row either prove its label or send it to
// the recheck. Scores live in registers only.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/assign_screened.cpp"
#include <hwy/foreach_target.h>

#include "kernels/backend.hpp"
#include "kernels/cpu/recheck-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

struct two_lowest {
  HWY_ALIGN std::int32_t best[tile_height];
  HWY_ALIGN std::int32_t second[tile_height];
  HWY_ALIGN label_t label[tile_height];
};

HWY_INLINE void find_two_lowest(const std::int32_t* words, const rounded_centers& centers,
                                const std::int32_t* next, two_lowest& found) {
  for (int i = 0; i < tile_height; ++i) found.best[i] = found.second[i] = found.label[i] = INT32_MAX;
  score_tile(words, centers, next,
             [&]<int Centers>(int v, int first, const i32_vector(&scores)[Centers]) HWY_ATTR {
               const int at = v * i32_lanes;
               i32_vector best = hn::Load(i32, found.best + at);
               i32_vector second = hn::Load(i32, found.second + at);
               i32_vector label = hn::Load(i32, found.label + at);
#pragma GCC unroll 8
               for (int c = 0; c < Centers; ++c) {
                 second = hn::Min(second, hn::Max(best, scores[c]));
                 label = hn::IfThenElse(scores[c] < best, hn::Set(i32, first + c), label);
                 best = hn::Min(best, scores[c]);
               }
               hn::Store(best, i32, found.best + at);
               hn::Store(second, i32, found.second + at);
               hn::Store(label, i32, found.label + at);
             });
}

/// The highest score that a rival of each row's best center can have. The compiler vectorises this.
HWY_INLINE void find_limits(const two_lowest& found, const std::int32_t* HWY_RESTRICT half_norms,
                            const std::int32_t* HWY_RESTRICT residuals, const float* center_residuals,
                            screen_bound bound, std::int32_t* HWY_RESTRICT limits) {
  HWY_ALIGN float best_residuals[tile_height];
  const hn::RebindToFloat<decltype(i32)> f32;
  for (int i = 0; i < tile_height; i += i32_lanes)
    hn::Store(hn::GatherIndex(f32, center_residuals, hn::Load(i32, found.label + i)), f32,
              best_residuals + i);
  for (int i = 0; i < tile_height; ++i) {
    constexpr float above_all = 0x1p31F - 128;  // and below the padding center
    const float limit = bound.limit(static_cast<float>(half_norms[i] + found.best[i]),
                                    std::bit_cast<float>(residuals[i]), best_residuals[i]);
    limits[i] = std::max(static_cast<std::int32_t>(limit < above_all ? limit : above_all) - half_norms[i],
                         found.best[i]);
  }
}

void screen_tiles(work_share& work, labeller& out, const point_rows& rows, row_tiles tiles,
                  const center_table& centers, const rounded_centers& rounded, screen_bound bound) {
  rechecker recheck(rows, centers, rounded, out);
  while (const auto chunk = work.claim())
    for (index_t tile = chunk.begin; tile < chunk.end; ++tile) {
      two_lowest found;
      HWY_ALIGN std::int32_t limits[tile_height];
      find_two_lowest(tiles.words(tile), rounded, tiles.words(std::min(tile + 1, chunk.end - 1)), found);
      find_limits(found, tiles.half_norms(tile), tiles.residuals(tile), rounded.residuals.data(), bound,
                  limits);

      const auto first = static_cast<int>(tile * tile_height);
      const int count = std::min(tile_height, rows.count - first);
      std::uint64_t undecided = 0;
      for (int i = 0; i < tile_height; i += i32_lanes)
        undecided |=
            std::uint64_t{lane_bits(hn::Not(hn::Load(i32, found.second + i) > hn::Load(i32, limits + i)))}
            << i;
      for (undecided &= ~std::uint64_t{0} >> (64 - count); undecided != 0; undecided &= undecided - 1) {
        const int lane = std::countr_zero(undecided);
        found.label[lane] = no_label;
        recheck.add(first + lane, tiles.words(tile) + lane, limits[lane]);
      }
      out.relabel(first, count, found.label);
    }
  recheck.flush();
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(screen_tiles);

namespace {
class screened_assigner final : public assigner {
 public:
  screened_assigner(const queue& on, const assign_plan& plan)
      : on_(on), plan_(plan), rounded_(plan.k, plan.columns) {}

  void assign(const point_rows& rows, const rounded_batch& rounded, const center_table& centers,
              label_t* labels, const cluster_sums& sums, bool) override {
    round_centers(on_, centers, rounded.frame, rounded_);
    const row_tiles tiles = tiles_in(rounded.copy, rows.columns);
    // Integer scores are exact, but for the two half norms that were rounded down.
    const screen_bound bound{.widest_residual = rounded_.widest_residual, .error = 1, .enabled = plan_.bound};
    const index_t tile_operations = tiles.tile_size() * (plan_.k + 8) / 64;
    run_pass(on_, rows, labels, sums, ceil_div(rows.count, tiles.height),
             tuning::chunk_of(tile_operations + 1), [&](work_share& work, labeller& out) {
               HWY_DYNAMIC_DISPATCH(screen_tiles)(work, out, rows, tiles, centers, rounded_, bound);
             });
  }

 private:
  const queue& on_;
  assign_plan plan_;

  rounded_centers rounded_;
};
}  // namespace

std::unique_ptr<assigner> make_screened(const queue& on, const assign_plan& plan) {
  return std::make_unique<screened_assigner>(on, plan);
}

}  // namespace tessera::kernels::cpu
#endif
