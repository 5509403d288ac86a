// Moves each center to the mean of its cluster.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/move_centers.cpp"
#include <hwy/foreach_target.h>

#include <vector>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

/// This is the usual case of `move_center`, as a loop that the compiler vectorises.
template <int Limbs, bool SinglePrecision>
HWY_NOINLINE void step_to_mean(const std::int64_t* HWY_RESTRICT sums, int columns, limb_grid grid,
                               double_double weight, double* HWY_RESTRICT center,
                               double* HWY_RESTRICT steps) {
  grid.count = Limbs;
  const int pitch = pitch_of(columns);
  for (int j = 0; j < columns; ++j) {
    const double_double exact = divide(grid.total(sums + j, pitch), weight);
    const double mean = SinglePrecision ? to_float(exact) : exact.high;
    steps[j] = mean - center[j];
    center[j] = mean;
  }
}

HWY_FLATTEN void move_chunks(work_share& work, const center_range& owned, center_state centers,
                             double* gains) {
  const cluster_sums& sums = owned.coordinates;
  const bool usual = owned.keep_fractions == nullptr && !centers.spherical() &&
                     (sums.grid.count == 1 || sums.grid.count == 2);
  const auto step = sums.grid.count == 1
                        ? (centers.single_precision ? step_to_mean<1, true> : step_to_mean<1, false>)
                        : (centers.single_precision ? step_to_mean<2, true> : step_to_mean<2, false>);
  std::vector<double> steps(sums.pitch);
  while (const auto chunk = work.claim())
    for (auto cluster = static_cast<int>(owned.first + chunk.begin); cluster < owned.first + chunk.end;
         ++cluster) {
      const double_double weight = owned.totals.weight(cluster);
      if (!usual || weight.high == 0) {
        gains[cluster] = move_center(serial_team{}, owned, centers, cluster);
        continue;
      }
      step(sums.coordinates(cluster - owned.first), centers.stored.columns, sums.grid, weight,
           centers.reference[cluster], steps.data());
      gains[cluster] = weight.high * squared_norm(steps.data(), sums.pitch);
    }
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(move_chunks);

void move_centers(const queue& on, const center_range& owned, const center_state& centers, double* gains) {
  run_workers(on.threads(), owned.count, tuning::chunk_of(16 * index_t{centers.stored.columns}),
              [&](work_share& work) { HWY_DYNAMIC_DISPATCH(move_chunks)(work, owned, centers, gains); });
}

}  // namespace tessera::kernels::cpu
#endif
