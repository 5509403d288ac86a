// Finds each center's cheapest partner for a merge.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/merge.cpp"
#include <hwy/foreach_target.h>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/distance-inl.hpp"
#include "kernels/cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

void search_panels(work_share& work, point_panels panels, const center_table& centers, const double* weights,
                   merge_partner* partners) {
  constexpr int height = panel_slice::points;
  while (const auto chunk = work.claim())
    for (auto first = static_cast<int>(chunk.begin * point_panels::height);
         first < std::min<index_t>(chunk.end * point_panels::height, centers.k); first += height) {
      const int count = std::min(height, centers.k - first);
      double own_weights[height] = {};
      std::copy_n(weights + first, count, own_weights);
      merge_partner best[height];
      for (int other = 0; other < centers.k; ++other) {
        const panel_slice found = fold_slice(&panels(first, 0), centers[other], centers.columns);
        double costs[height];
        for (int v = 0; v < panel_slice::vectors; ++v) hn::StoreU(found.sums[v], f64, costs + v * f64_lanes);
        for (int i = 0; i < height; ++i) costs[i] = merge_cost(costs[i], own_weights[i], weights[other]);
        if (other >= first && other < first + height) costs[other - first] = HUGE_VAL;
        for (int i = 0; i < height; ++i) best[i].offer(other, costs[i]);
      }
      std::copy_n(best, count, partners + first);
    }
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(search_panels);

void find_partners(const queue& on, point_panels panels, const center_table& centers, const double* weights,
                   merge_partner* partners) {
  run_workers(on.threads(), ceil_div(centers.k, point_panels::height),
              tuning::chunk_of(index_t{centers.k} * (centers.columns + 8) * 4), [&](work_share& work) {
                HWY_DYNAMIC_DISPATCH(search_panels)(work, panels, centers, weights, partners);
              });
}

}  // namespace tessera::kernels::cpu
#endif
