// Labels rows by the reference distance to every center: for tiny k, very few rows, and the metrics that
// the screen cannot serve.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/assign_direct.cpp"
#include <hwy/foreach_target.h>

#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cpu/accumulate.hpp"
#include "kernels/cpu/distance-inl.hpp"
#include "kernels/cpu/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int height = point_panels::height;

/// Squared norms, for the formulas that use them.
struct norm_tables {
  double rows[height];
  std::vector<double> centers;
};

template <class Rule>
HWY_INLINE void label_panel(const point_panels& panel, const center_table& centers, const norm_tables& norms,
                            label_t* nearest) {
  for (int slice = 0; slice < height; slice += panel_slice::points) {
    panel_slice best;
    panel_slice label;
    for (int v = 0; v < panel_slice::vectors; ++v) {
      best.sums[v] = hn::Set(f64, HUGE_VAL);
      label.sums[v] = hn::Zero(f64);
    }
    for (int center = 0; center < centers.k; ++center) {
      panel_slice found = fold_slice<Rule>(&panel(slice, 0), centers[center], centers.columns);
      if constexpr (Rule::from_dot) {
        double lanes[panel_slice::points];
        for (int v = 0; v < panel_slice::vectors; ++v) hn::StoreU(found.sums[v], f64, lanes + v * f64_lanes);
        for (int i = 0; i < panel_slice::points; ++i)
          lanes[i] = Rule::finish(lanes[i], norms.rows[slice + i], norms.centers[center]);
        for (int v = 0; v < panel_slice::vectors; ++v) found.sums[v] = hn::LoadU(f64, lanes + v * f64_lanes);
      }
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

/// A lane a row: a panel stays in cache while the centers pass by, and nothing is reduced across lanes.
template <class Rule>
void label_panels(work_share& work, labeller& out, const point_rows& rows, const center_table& centers) {
  point_block block(rows, height);
  const int pitch = block.pitch();
  const buffer transposed(sizeof(double) * height * pitch);
  auto* values = transposed.as<double>();
  norm_tables norms{{}, std::vector<double>(Rule::from_dot ? centers.k : 0)};
  for (int center = 0; center < std::ssize(norms.centers); ++center)
    norms.centers[center] = squared_norm(centers[center], pitch);

  while (const auto chunk = work.claim())
    for (auto first = static_cast<int>(chunk.begin); first < chunk.end; first += height) {
      const int count = block.load({first}, std::min<index_t>(height, chunk.end - first));
      block.turn_into(values);
      for (int i = 0; Rule::from_dot && i < height; ++i) norms.rows[i] = squared_norm(block[i], pitch);
      label_t nearest[height];
      label_panel<Rule>({values, rows.columns}, centers, norms, nearest);
      out.relabel(first, count, nearest);
    }
}

void label_chunks(work_share& work, labeller& out, const point_rows& rows, const center_table& centers) {
  visit_formula(centers.measure, [&]<class Rule>(Rule) HWY_ATTR {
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
         (plan.most_passes == 1 && plan.columns <= strands &&
          index_t{plan.k} * (plan.columns + 1) <= tuning::direct_work);
}

std::unique_ptr<assigner> make_direct(const queue& on, const assign_plan&) {
  return std::make_unique<direct_assigner>(on);
}

}  // namespace tessera::kernels::cpu
#endif
