#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/distance_table.cpp"
#include "kernels/cpu/distance_table.hpp"

#include <hwy/foreach_target.h>

#include <vector>

#include "kernels/cpu/distance-inl.hpp"
#include "kernels/cpu/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int height = point_panels::height;

template <class Rule>
void fill_table(const point_block& block, const point_panels& panel, const center_table& centers,
                double* table) {
  double norms[height];
  for (int i = 0; Rule::from_dot && i < height; ++i) norms[i] = squared_norm(block[i], block.pitch());
  for (int center = 0; center < centers.k; ++center, table += height) {
    for (int slice = 0; slice < height; slice += panel_slice::points) {
      const panel_slice found = fold_slice<Rule>(&panel(slice, 0), centers[center], centers.columns);
      for (int v = 0; v < panel_slice::vectors; ++v)
        hn::Store(found.sums[v], f64, table + slice + v * f64_lanes);
    }
    if constexpr (Rule::from_dot) {
      const double norm = squared_norm(centers[center], block.pitch());
      for (int i = 0; i < height; ++i) table[i] = Rule::finish(table[i], norms[i], norm);
    }
  }
}

void visit_tables(work_share& work, const point_rows& rows, const center_table& centers, distance_form form,
                  const table_visitor& visit) {
  point_block block(rows, height);
  const buffer transposed(sizeof(double) * height * block.pitch());
  const point_panels panel{transposed.as<double>(), rows.columns};
  const buffer distances(sizeof(double) * height * centers.k);
  auto* table = distances.as<double>();
  while (const auto chunk = work.claim())
    for (auto first = static_cast<int>(chunk.begin); first < chunk.end; first += height) {
      const int count = block.load({first}, std::min<index_t>(height, chunk.end - first));
      block.turn_into(panel.values);
      visit_formula(centers.measure,
                    [&]<class Rule>(Rule) HWY_ATTR { fill_table<Rule>(block, panel, centers, table); });
      for (index_t i = 0; i < index_t{height} * centers.k; i += f64_lanes) {
        const f64_vector distance = hn::Load(f64, table + i) * hn::Set(f64, form.factor);
        hn::Store(form.root ? hn::Sqrt(distance) : distance, f64, table + i);
      }
      visit(first, count, table);
    }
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
