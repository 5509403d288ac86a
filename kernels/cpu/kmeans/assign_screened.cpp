// Labels rows by the int16 screen. A row's two lowest scores prove its label or send it to the recheck.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/assign_screened.cpp"
#include <hwy/foreach_target.h>

#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/lower_bounds-inl.hpp"
#include "kernels/cpu/kmeans/recheck-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE void relabel_in_order(labeller& out, const int* rows, int count, const label_t* nearest,
                                 label_t* known) {
  int changed_rows[tile_height];
  label_t changed_labels[tile_height];
  int changes = 0;
  for (int i = 0; i < count; i += i32_lanes) {
    const i32_vector next = hn::Load(i32, nearest + i);
    for_each_bit(lane_bits(next != hn::Load(i32, known + i)), [&](int lane) {
      if (i + lane >= count) return;
      changed_rows[changes] = rows[i + lane];
      changed_labels[changes++] = nearest[i + lane];
    });
    hn::Store(next, i32, known + i);
  }
  if (changes > 0) out.relabel(changed_rows, changes, changed_labels);
}

/// Returns how many pairs of tile and center it scored.
index_t screen_tiles(work_share& work, labeller& out, const skip_state::pass& now,
                     const center_table& centers, screen_bound bound, const skip_state& skipping,
                     const tile_lower_bounds& bounds) {
  const int* order = skipping.order();
  const row_tiles tiles = tiles_in(now.rounded.copy, now.rows.columns);
  const bool skips = bounds.values != nullptr;
  screened_tile screened(now.centers, bound, skips || tuning::keeps_scores(centers.k, tiles.pairs));
  rechecker recheck(now.rows, centers, now.centers, !screened.keeps_scores(), out);
  center_list list(now.centers);
  index_t scored = 0;

  while (const auto chunk = work.claim())
    for (index_t tile = chunk.begin; tile < chunk.end; ++tile) {
      if (skips && bounds.drift != nullptr) {
        list_candidates(bounds, tile, now.centers, list);
        if (list.size() == 1) continue;  // the only candidate is the anchor of every row
      }
      screened.screen(tiles, tile, std::min(tile + 1, chunk.end - 1), list);
      scored += list.size();
      if (skips) renew_bounds(bounds, tiles, tile, list, screened);

      const auto first = static_cast<int>(tile * tile_height);
      const int count = std::min(tile_height, now.rows.count - first);
      if (const std::uint64_t undecided =
              screened.within_limits(screened.second) & ~std::uint64_t{0} >> (64 - count)) {
        recheck.add(undecided, {first, order}, tiles.words(tile), list, screened);
        for_each_bit(undecided, [&](int lane) { screened.label[lane] = no_label; });
      }
      if (order != nullptr)
        relabel_in_order(out, order + first, count, screened.label, skipping.known_labels() + first);
      else
        out.relabel(first, count, screened.label);
    }
  recheck.flush(list);
  return scored;
}

void find_bounds(const row_tiles& tiles, int count, const rounded_centers& centers,
                 const tile_lower_bounds& bounds) {
  screened_tile screened(centers, {}, true);
  const center_list all(centers);
  for (int tile = 0; tile < count; ++tile) {
    screened.screen(tiles, tile, tile, all);
    renew_bounds(bounds, tiles, tile, all, screened);
  }
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(screen_tiles);
HWY_EXPORT(find_bounds);

namespace {
class screened_assigner final : public assigner {
 public:
  screened_assigner(const queue& on, const assign_plan& plan)
      : on_(on), plan_(plan), rounded_(plan.k, plan.columns) {}

  void assign(const point_rows& rows, const rounded_batch& rounded, const center_table& centers,
              label_t* labels, const cluster_sums& sums, bool first_pass) override {
    round_centers(on_, centers, rounded.quantizer, rounded_);
    const skip_state::pass now{on_, rows, rounded, rounded_, labels, plan_.most_passes};
    skip_state uncached;
    if (rounded.cache != nullptr && !*rounded.cache) *rounded.cache = std::make_unique<skip_state>();
    skip_state& skipping = rounded.cache != nullptr ? static_cast<skip_state&>(**rounded.cache) : uncached;
    if (first_pass) skipping.restart(on_);
    const tile_lower_bounds bounds =
        skipping.begin(now, [&](const row_tiles& tiles, int count, const tile_lower_bounds& out) {
          HWY_DYNAMIC_DISPATCH(find_bounds)(tiles, count, rounded_, out);
        });

    // Integer scores are exact, but for the two half norms that were rounded down.
    const screen_bound bound{.widest_residual = rounded_.widest_residual, .error = 1, .enabled = plan_.bound};
    const row_tiles tiles = tiles_in(rounded.copy, rows.columns);
    const index_t tile_count = ceil_div(rows.count, tiles.height);
    std::atomic<index_t> scored = 0;
    run_pass(on_, rows, labels, sums, tile_count,
             tuning::tiles_in_chunk(tile_count, tiles.tile_size() * (plan_.k + 8), on_.threads()),
             [&](work_share& work, labeller& out) {
               scored += HWY_DYNAMIC_DISPATCH(screen_tiles)(work, out, now, centers, bound, skipping, bounds);
             });
    skipping.end(now, static_cast<double>(scored) / static_cast<double>(tile_count * plan_.k));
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
