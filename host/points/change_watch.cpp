#include "host/points/change_watch.hpp"

#include "host/points/refusals.hpp"
#include "host/runtime/checksum.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {
namespace {

std::uint64_t sampled_checksum(const void* data, index_t rows, index_t row_bytes, index_t pitch) {
  constexpr index_t most_windows = 1024;
  constexpr index_t window_bytes = 1024;
  if (pitch == row_bytes) row_bytes *= std::exchange(rows, 1);
  const index_t in_row = kernels::ceil_div(row_bytes, window_bytes);
  const index_t windows = rows * in_row;
  const index_t taken = std::min(windows, most_windows);
  std::uint64_t sum = 0;
  for (index_t i = 0; i < taken; ++i) {
    const index_t window = i * (windows - 1) / std::max<index_t>(taken - 1, 1);
    const index_t offset = window % in_row * window_bytes;
    sum = sum * 3 + checksum(static_cast<const std::byte*>(data) + window / in_row * pitch + offset,
                             std::min(window_bytes, row_bytes - offset));
  }
  return sum;
}

}  // namespace

change_watch::change_watch(const job& work, const row_source& source)
    : rows_(source.in_memory().value_or(row_batch{})) {
  if (device_of(rows_.weights, work.queue.how()).is_cuda()) rows_.weights = nullptr;
  if (device_of(rows_.points.data(), work.queue.how()).is_cuda()) rows_ = {};
  if (rows_.points.rows() > 0) work.queue.wait();  // the caller's stream may still be writing pinned memory
  first_sample_ = sample();
}

void change_watch::check() const {
  if (sample() != first_sample_) refuse_changed_values();
}

std::uint64_t change_watch::sample() const {
  const matrix_view& points = rows_.points;
  const auto size = static_cast<index_t>(size_of(points.type()));
  return sampled_checksum(points.data(), points.rows(), points.columns() * size, points.stride() * size) +
         sampled_checksum(rows_.weights, rows_.weights != nullptr ? points.rows() : 0, 8, 8);
}

}  // namespace tessera
