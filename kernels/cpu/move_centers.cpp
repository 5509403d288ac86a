// Moves each center to the mean of its cluster.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/move_centers.cpp"
#include <hwy/foreach_target.h>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/simd-inl.hpp"
#include "kernels/cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

// With a constant count of limbs, the compiler vectorises the shared code across the strands.
HWY_FLATTEN void move_chunks(work_share& work, const center_share& given, center_state centers,
                             double* gains) {
  with_limb_count(given.coordinates.grid.count, [&](int limbs) HWY_ATTR {
    center_share share = given;
    share.coordinates.grid.count = limbs;
    while (const auto chunk = work.claim())
      for (auto cluster = static_cast<int>(share.first + chunk.begin); cluster < share.first + chunk.end;
           ++cluster)
        gains[cluster] = move_center(serial_team{}, share, centers, cluster);
  });
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(move_chunks);

void move_centers(const queue& on, const center_share& share, const center_state& centers, double* gains) {
  run_workers(on.threads(), share.count, tuning::chunk_of(64 * index_t{centers.stored.columns}),
              [&](work_share& work) {
                HWY_DYNAMIC_DISPATCH(move_chunks)
                (work, share, centers, gains);
              });
}

}  // namespace tessera::kernels::cpu
#endif
