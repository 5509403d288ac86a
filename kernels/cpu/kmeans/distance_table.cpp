#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/distance_table.cpp"
#include "kernels/distance_table.hpp"

#include <hwy/foreach_target.h>

#include "kernels/cpu/kmeans/panel_walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int height = point_panels::height;

template <class Rule>
HWY_INLINE void fill_table(const panel_walk<Rule>& walk, int k, distance_form form, double* table) {
  for (int center = 0; center < k; ++center, table += height)
    for (int slice = 0; slice < height; slice += panel_slice::points) {
      const panel_slice found = walk.distances(slice, center);
      for (int v = 0; v < panel_slice::vectors; ++v) {
        const f64_vector distance = found.sums[v] * hn::Set(f64, form.factor);
        hn::Store(form.root ? hn::Sqrt(distance) : distance, f64, table + slice + v * f64_lanes);
      }
    }
}

void visit_tables(work_share& work, const point_rows& rows, const center_table& centers, distance_form form,
                  const table_visitor& visit) {
  const buffer table(sizeof(double) * height * centers.k);
  visit_formula(centers.formula, [&]<class Rule>(Rule) HWY_ATTR {
    panel_walk<Rule> walk(rows, centers);
    walk.for_each_panel(work, [&](int first, int count) HWY_ATTR {
      fill_table(walk, centers.k, form, table.as<double>());
      visit(first, count, table.as<double>());
    });
  });
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(visit_tables);

void for_each_distance_table(int threads, const point_rows& rows, const center_table& centers,
                             distance_form form, const table_visitor& visit) {
  const index_t chunk =
      round_up(tuning::chunk_of(index_t{centers.k + 4} * rows.columns), point_panels::height);
  run_workers(threads, rows.count, chunk, [&](work_share& work) {
    HWY_DYNAMIC_DISPATCH(visit_tables)(work, rows, centers, form, visit);
  });
}

}  // namespace tessera::kernels::cpu
#endif
