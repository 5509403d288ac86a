// Reference distances from rows to every center. A lane is a row: a panel of them stays in cache while the
// centers pass by, and nothing is reduced across lanes.
#if defined(TESSERA_CPU_PANEL_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_CPU_PANEL_WALK_INL
#undef TESSERA_CPU_PANEL_WALK_INL
#else
#define TESSERA_CPU_PANEL_WALK_INL
#endif

#include <vector>

#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {

template <class Rule>
class panel_walk {
 public:
  static constexpr int height = point_panels::height;

  panel_walk(const point_rows& rows, const center_table& centers)
      : centers_(centers),
        block_(rows, height),
        transposed_(sizeof(double) * height * block_.pitch()),
        center_norms_(Rule::from_dot ? centers.k : 0) {
    for (int center = 0; center < std::ssize(center_norms_); ++center)
      center_norms_[center] = squared_norm(centers[center], block_.pitch());
  }

  /// Loads one panel after another, and calls `visit(first, count)` with its rows.
  template <class Visit>
  HWY_INLINE void for_each_panel(work_share& work, Visit visit) {
    while (const auto chunk = work.claim())
      for (auto first = static_cast<int>(chunk.begin); first < chunk.end; first += height) {
        const int count = block_.load({first}, std::min<index_t>(height, chunk.end - first));
        block_.transpose_into(transposed_.as<double>());
        for (int i = 0; Rule::from_dot && i < height; ++i)
          row_norms_[i] = squared_norm(block_[i], block_.pitch());
        visit(first, count);
      }
  }

  /// Returns the distances from the panel's rows, from `slice` on, to one center.
  HWY_INLINE panel_slice distances(int slice, int center) const {
    panel_slice found =
        fold_slice<Rule>(transposed_.as<double>() + slice, centers_[center], centers_.columns);
    if constexpr (Rule::from_dot) {
      double lanes[panel_slice::points];
      for (int v = 0; v < panel_slice::vectors; ++v) hn::StoreU(found.sums[v], f64, lanes + v * f64_lanes);
      for (int i = 0; i < panel_slice::points; ++i)
        lanes[i] = Rule::finish(lanes[i], row_norms_[slice + i], center_norms_[center]);
      for (int v = 0; v < panel_slice::vectors; ++v) found.sums[v] = hn::LoadU(f64, lanes + v * f64_lanes);
    }
    return found;
  }

 private:
  center_table centers_;
  point_block block_;
  buffer transposed_;
  // These norms are squared. Only the formulas that start from a dot product use them.
  std::vector<double> center_norms_;
  double row_norms_[height] = {};
};

}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
