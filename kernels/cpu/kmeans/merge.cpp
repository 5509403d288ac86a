// Finds each center's cheapest partner for a merge.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/merge.cpp"
#include <hwy/foreach_target.h>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

void search_panels(index_t begin, index_t end, const partner_search& search, merge_partner* partners) {
  constexpr int height = panel_slice::points;
  const center_table& centers = search.centers;
  for (auto first = static_cast<int>(begin); first < end; first += height) {
    const int count = std::min(height, search.count - first);
    double weights[height] = {};
    index_t numbers[height] = {};
    for (int i = 0; i < count; ++i) weights[i] = search.weights[numbers[i] = search.numbers[first + i]];
    merge_partner best[height];
    for (int other = 0; other < centers.k; ++other) {
      const panel_slice found = fold_slice(&search.queries(first, 0), centers[other], centers.columns);
      double costs[height];
      for (int v = 0; v < panel_slice::vectors; ++v) hn::StoreU(found.sums[v], f64, costs + v * f64_lanes);
      for (int i = 0; i < height; ++i) costs[i] = merge_cost(costs[i], weights[i], search.weights[other]);
      for (int i = 0; i < height; ++i) best[i].offer(numbers[i], other, costs[i]);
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

void find_partners(const queue& on, const partner_search& search, merge_partner* partners) {
  const index_t chunk = tuning::chunk_of(index_t{search.centers.k} * (search.centers.columns + 8) / 8 + 1);
  parallel_for(
      on.threads(), search.count, round_up(chunk, point_panels::height),
      [&](index_t begin, index_t end) { HWY_DYNAMIC_DISPATCH(search_panels)(begin, end, search, partners); });
}

}  // namespace tessera::kernels::cpu
#endif
