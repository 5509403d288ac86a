// Each row's distance to its own center, and the sum and the maxima of those distances.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/inertia.cpp"
#include <hwy/foreach_target.h>

#include <mutex>
#include <vector>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

void distance_chunks(work_share& work, const point_rows& rows, const label_t* labels,
                     const center_table& centers, double factor, double* distances) {
  point_block block(rows);
  visit_formula(centers.formula, [&]<class Rule>(Rule) HWY_ATTR {
    while (const auto chunk = work.claim())
      block.for_each(chunk.begin, chunk.end, [&](int row, const double* point) HWY_ATTR {
        distances[row] = factor * distance<Rule>(point, centers[labels[row]], block.pitch());
      });
  });
}

/// Adds non-negative values, from the highest limb down. `count` is a whole number of vectors.
HWY_INLINE void add_exactly(double* values, int count, limb_grid grid, std::int64_t* limbs) {
  f64_vector largest = hn::Zero(f64);
  for (int i = 0; i < count; i += f64_lanes) largest = hn::Max(largest, hn::LoadU(f64, values + i));
  for (int limb = grid.count; limb > 0;) {
    const double left = hn::GetLane(hn::MaxOfLanes(f64, largest));
    if (left == 0) return;
    limb = std::min(limb - 1, grid.top_limb(left));
    i64_vector digits = hn::Zero(i64);
    largest = hn::Zero(f64);
    for (int i = 0; i < count; i += f64_lanes) {
      f64_vector rest = hn::LoadU(f64, values + i);
      digits = digits + take_digits(rest, hn::Set(f64, grid.rounder(limb)));
      hn::StoreU(rest, f64, values + i);
      largest = hn::Max(largest, hn::Abs(rest));
    }
    limbs[limb] += hn::GetLane(hn::SumOfLanes(i64, digits));
  }
}

void add_chunks(work_share& work, const point_rows& rows, const double* distances, limb_grid grid,
                std::int64_t* limbs) {
  constexpr int block = 512;
  while (const auto chunk = work.claim())
    for (auto first = static_cast<int>(chunk.begin); first < chunk.end; first += block) {
      double terms[block] = {};
      const auto count = static_cast<int>(std::min<index_t>(block, chunk.end - first));
      for (int i = 0; i < count; ++i) terms[i] = rows.weight(first + i) * distances[first + i];
      add_exactly(terms, block, grid, limbs);
    }
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(distance_chunks);
HWY_EXPORT(add_chunks);

void compute_distances(const queue& on, const point_rows& rows, const label_t* labels,
                       const center_table& centers, double factor, double* distances) {
  run_workers(on.threads(), rows.count, tuning::chunk_of(pitch_of(rows.columns)), [&](work_share& work) {
    HWY_DYNAMIC_DISPATCH(distance_chunks)(work, rows, labels, centers, factor, distances);
  });
}

void add_distances(const queue& on, const point_rows& rows, const double* distances, limb_grid grid,
                   std::int64_t* limbs) {
  run_workers(on.threads(), rows.count, tuning::chunk_of(4), [&](work_share& work) {
    std::vector<std::int64_t> own(grid.count);
    HWY_DYNAMIC_DISPATCH(add_chunks)(work, rows, distances, grid, own.data());
    for (int limb = 0; limb < grid.count; ++limb) std::atomic_ref(limbs[limb]) += own[limb];
  });
}

void find_farthest(const queue& on, const point_rows& rows, const label_t* labels, const double* distances,
                   int k, far_row* farthest) {
  std::mutex merging;
  run_workers(on.threads(), rows.count, tuning::chunk_of(4), [&](work_share& work) {
    std::vector<far_row> own(k);
    while (const auto chunk = work.claim())
      for (auto row = static_cast<int>(chunk.begin); row < chunk.end; ++row)
        if (const far_row offered{distances[row], rows.first + row};
            rows.weight(row) > 0 && offered.beats(own[labels[row]]))
          own[labels[row]] = offered;
    const std::scoped_lock lock(merging);
    for (int cluster = 0; cluster < k; ++cluster)
      if (own[cluster].beats(farthest[cluster])) farthest[cluster] = own[cluster];
  });
}

}  // namespace tessera::kernels::cpu
#endif
