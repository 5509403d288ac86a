// Validates the rows, and finds their range of bits and their norms under cosine.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/validate.cpp"
#include <hwy/foreach_target.h>

#include <mutex>

#include "host/runtime/workers.hpp"
#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/distance-inl.hpp"
#include "kernels/cpu/kmeans/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

void norms_of(work_share& work, const point_rows& rows, double* norms) {
  point_block block(rows);

  while (const auto chunk = work.claim())
    block.for_each(chunk.begin, chunk.end, [&](int row, const double* point) HWY_ATTR {
      norms[row] = usable_norm(squared_norm(point, block.pitch()));
    });
}

value_stats validate_chunks(work_share& work, const point_rows& rows, value_limits limits) {
  const f64_vector zero = hn::Zero(f64);
  const f64_vector lowest = hn::Set(f64, limits.lowest);
  const f64_vector highest = hn::Set(f64, limits.highest);
  f64_vector smallest = hn::Set(f64, HUGE_VAL);
  f64_vector largest = zero;
  f64_vector used = zero;
  value_stats found;
  point_block block(rows);
  const int pitch = block.pitch();
  for (auto chunk = work.claim(); chunk && found.first_bad_row == value_stats::none; chunk = work.claim())
    block.for_each(chunk.begin, chunk.end, [&](int row, const double* point) HWY_ATTR {
      auto admitted = hn::FirstN(f64, f64_lanes);
      for (int j = 0; j < pitch; j += f64_lanes) {
        const f64_vector value = hn::Load(f64, point + j);
        const f64_vector magnitude = hn::Abs(value);
        admitted = hn::And(admitted, hn::And(value >= lowest, value <= highest));
        smallest = hn::Min(smallest, hn::IfThenElse(magnitude == zero, hn::Set(f64, HUGE_VAL), magnitude));
        largest = hn::Max(largest, magnitude);
        used = hn::Or(used, magnitude);
      }
      if (!hn::AllTrue(f64, admitted)) found.merge({.first_bad_row = rows.first + row});
    });

  double lanes[3][f64_lanes];
  hn::StoreU(smallest, f64, lanes[0]);
  hn::StoreU(largest, f64, lanes[1]);
  hn::StoreU(used, f64, lanes[2]);
  for (int i = 0; i < f64_lanes; ++i)
    found.merge({value_stats::none, bits_of(lanes[0][i]), bits_of(lanes[1][i]), bits_of(lanes[2][i])});
  return found;
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(norms_of);
HWY_EXPORT(validate_chunks);

void compute_norms(const queue& on, const point_rows& rows, double* norms) {
  run_workers(on.threads(), rows.count, tuning::chunk_of(pitch_of(rows.columns)),
              [&](work_share& work) { HWY_DYNAMIC_DISPATCH(norms_of)(work, rows, norms); });
}

void validate(const queue& on, const point_rows& rows, value_limits limits, value_stats* found) {
  std::mutex merging;
  run_workers(on.threads(), rows.count, tuning::chunk_of(pitch_of(rows.columns)), [&](work_share& work) {
    const value_stats own = HWY_DYNAMIC_DISPATCH(validate_chunks)(work, rows, limits);
    const std::scoped_lock lock(merging);
    found->merge(own);
  });
}

}  // namespace tessera::kernels::cpu
#endif
