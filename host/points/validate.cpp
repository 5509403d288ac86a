#include "host/points/validate.hpp"

#include "host/points/download.hpp"
#include "host/points/refusals.hpp"

namespace tessera {

batch_stats validate(const job& work, const kernels::point_rows& rows, tessera::metric metric,
                     bool standardized) {
  const queue& on = work.queue;
  std::vector<kernels::value_stats> found(2);
  const bool bytes = size_of(rows.type) == 1 && rows.norms == nullptr;
  if (bytes) {  // every byte is usable, and lies between these
    found[0].add(1);
    found[0].add(128);
  }
  const buffer on_device = on.upload(found);
  auto* stats = on_device.as<kernels::value_stats>();
  if (!bytes) work.backend.validate(on, rows, limits_of(metric), stats);
  if (rows.weights != nullptr)
    work.backend.validate(on, {rows.weights, dtype::float64, rows.count, 1, 1, rows.first},
                          kernels::weight_limits, stats + 1);
  found = on.download(stats, 2);

  if (const index_t row = found[0].first_bad_row; row != kernels::value_stats::none) {
    const matrix_view all(rows.data, rows.type, rows.count, rows.columns, rows.stride);
    check_row("points", row, widened(on, all.slice(row - rows.first, 1))[0], metric, standardized);
    refuse_changed_rows(rows.first, rows.count);
  }
  if (const index_t row = found[1].first_bad_row; row != kernels::value_stats::none)
    refuse(
        {errc::out_of_range, "weights", row},
        formatted("the weight is {}, but must be from 0 to {}",
                  on.download(rows.weights + (row - rows.first), 1).front(), kernels::weight_limits.highest));
  return {found[0], found[1]};
}

}  // namespace tessera
