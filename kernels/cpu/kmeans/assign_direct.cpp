// Labels rows by the reference distance to every center. It serves tiny k, few rows and unscreened metrics.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/assign_direct.cpp"
#include <hwy/foreach_target.h>

#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/accumulate.hpp"
#include "kernels/cpu/kmeans/panel_walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int height = point_panels::height;

template <class Rule>
HWY_INLINE void label_panel(const panel_walk<Rule>& walk, int k, label_t* nearest) {
  for (int slice = 0; slice < height; slice += panel_slice::points) {
    panel_slice best;
    panel_slice label;
    for (int v = 0; v < panel_slice::vectors; ++v) {
      best.sums[v] = hn::Set(f64, HUGE_VAL);
      label.sums[v] = hn::Zero(f64);
    }
    for (int center = 0; center < k; ++center) {
      const panel_slice found = walk.distances(slice, center);
      for (int v = 0; v < panel_slice::vectors; ++v) {
        label.sums[v] = hn::IfThenElse(found.sums[v] < best.sums[v], hn::Set(f64, center), label.sums[v]);
        best.sums[v] = hn::Min(found.sums[v], best.sums[v]);
      }
    }
    const hn::Rebind<label_t, decltype(f64)> labels;
    for (int v = 0; v < panel_slice::vectors; ++v)
      hn::StoreU(hn::DemoteTo(labels, label.sums[v]), labels, nearest + slice + v * f64_lanes);
  }
}

template <class Rule>
void label_panels(work_share& work, labeller& out, const point_rows& rows, const center_table& centers) {
  panel_walk<Rule> walk(rows, centers);
  walk.for_each_panel(work, [&](int first, int count) HWY_ATTR {
    label_t nearest[height];
    label_panel(walk, centers.k, nearest);
    out.relabel(first, count, nearest);
  });
}

void label_chunks(work_share& work, labeller& out, const point_rows& rows, const center_table& centers) {
  visit_formula(centers.formula, [&]<class Rule>(Rule) HWY_ATTR {
    if (tuning::panels_win(rows.count, rows.columns, centers.k))
      return label_panels<Rule>(work, out, rows, centers);
    point_block block(rows);
    while (const auto chunk = work.claim())
      block.for_each(chunk.begin, chunk.end, [&](int row, const double* point) HWY_ATTR {
        const label_t nearest =
            nearest_among<Rule>(point, centers, centers.k, [](int center) { return center; });
        out.relabel(row, 1, &nearest);
      });
  });
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(label_chunks);

namespace {
class direct_assigner final : public assigner {
 public:
  explicit direct_assigner(const queue& on) : on_(on) {}

  void assign(const point_rows& rows, const rounded_batch&, const center_table& centers, label_t* labels,
              const cluster_sums& sums, bool) override {
    const index_t chunk =
        round_up(tuning::chunk_of(index_t{centers.k + 4} * rows.columns), point_panels::height);
    run_pass(on_, rows, labels, sums, rows.count, chunk, [&](work_share& work, labeller& out) {
      HWY_DYNAMIC_DISPATCH(label_chunks)(work, out, rows, centers);
    });
  }

 private:
  const queue& on_;
};
}  // namespace

bool prefers_direct(const assign_plan& plan) {
  return plan.k == 1 || plan.rows < tuning::fewest_screened_rows ||
         (plan.most_passes == 1 && plan.columns <= partial_sums &&
          index_t{plan.k} * (plan.columns + 1) <= tuning::direct_work);
}

std::unique_ptr<assigner> make_direct(const queue& on, const assign_plan&) {
  return std::make_unique<direct_assigner>(on);
}

}  // namespace tessera::kernels::cpu
#endif
