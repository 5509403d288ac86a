#include "host/kmeans/batch.hpp"

#include <tessera/error.hpp>

#include "host/kmeans/checks.hpp"
#include "host/kmeans/frame.hpp"

namespace tessera {
namespace {

buffer dense_copy(const queue& on, matrix_view values, device where) {
  const std::size_t element = size_of(values.type());
  const std::size_t width = values.columns() * element;
  buffer copy(values.rows() * width, where, on.stream());
  on.copy_rows(copy.data(), width, values.data(), values.stride() * element, width, values.rows());
  return copy;
}

/// `values` if they are in `where`'s memory, and otherwise a copy there, which `copy` then owns.
matrix_view reachable(const queue& on, matrix_view values, device where, buffer& copy) {
  if (device_of(values.data()) == where) return values;
  copy = dense_copy(on, values, where);
  return {copy.data(), values.type(), values.rows(), values.columns()};
}

}  // namespace

std::vector<double> widened(const queue& on, matrix_view values, int pitch) {
  buffer copy;
  const matrix_view host = reachable(on, values, device::cpu(), copy);
  on.wait();
  std::vector<double> wide(host.rows() * pitch);
  visit(host.type(), [&]<class T>(T) {
    for (index_t row = 0; row < host.rows(); ++row)
      std::transform(static_cast<const T*>(host.row(row)),
                     static_cast<const T*>(host.row(row)) + host.columns(), &wide[row * pitch],
                     [](T value) { return static_cast<double>(value); });
  });
  return wide;
}

std::vector<double> download_points(const queue& on, kernels::point_panels panels, index_t count) {
  std::vector<double> values =
      on.download(panels.values, kernels::point_panels::size_for(count, panels.columns));
  const kernels::point_panels host{values.data(), panels.columns};
  const int pitch = kernels::pitch_of(panels.columns);
  std::vector<double> rows(count * pitch);
  for (index_t point = 0; point < count; ++point)
    for (int j = 0; j < panels.columns; ++j) rows[point * pitch + j] = host(point, j);
  return rows;
}

device_batch::device_batch(const job& work, const row_batch& source, index_t first, metric measure)
    : job_(&work) {
  const queue& on = work.on;
  const matrix_view points = reachable(on, source.points, on.where(), points_);
  rows_ = {
      points.data(),   points.type(), static_cast<int>(points.rows()), static_cast<int>(points.columns()),
      points.stride(), first};
  if (source.weights != nullptr)
    rows_.weights = static_cast<const double*>(
        reachable(on, {source.weights, 1, points.rows()}, on.where(), weights_).data());
  if (measure == metric::cosine) {
    norms_ = on.allocate<double>(rows_.count);
    work.steps.measure_norms(on, rows_, norms_.as<double>());
    rows_.norms = norms_.as<double>();
  }
}

device_batch::survey_result device_batch::survey() const {
  const queue& on = job_->on;
  std::vector<kernels::findings> found(2);
  const bool bytes = size_of(rows_.type) == 1 && rows_.norms == nullptr;
  if (bytes) {  // every byte is usable, and lies between these
    found[0].note(1);
    found[0].note(128);
  }
  const buffer on_device = on.upload(found);
  auto* findings = on_device.as<kernels::findings>();
  if (!bytes) job_->steps.survey(on, rows_, kernels::point_limits, findings);
  if (rows_.weights != nullptr)
    job_->steps.survey(on, {rows_.weights, dtype::float64, rows_.count, 1, 1, rows_.first},
                       kernels::weight_limits, findings + 1);
  found = on.download(findings, 2);

  if (const index_t row = found[0].first_bad_row; row != kernels::findings::none) {
    const matrix_view all(rows_.data, rows_.type, rows_.count, rows_.columns, rows_.stride);
    check_row("points", row, widened(on, all.slice(row - rows_.first, 1), rows_.columns),
              rows_.norms != nullptr);
    throw input_error("points: the values changed while they were being read");
  }
  if (const index_t row = found[1].first_bad_row; row != kernels::findings::none)
    refuse_weight(row, on.download(rows_.weights + (row - rows_.first), 1).front());
  return {found[0], found[1]};
}

void device_batch::round_for(kernels::assigner& assigner) {
  const index_t bytes = assigner.copy_bytes(rows_.count);
  if (bytes == 0) return;
  const frame_choice frame = choose_frame(*job_, rows_);
  rounded_ = {job_->on.allocate<std::byte>(bytes), job_->on.upload(frame.middle), frame.scale};
  assigner.round(rows_, rounded_);
}

}  // namespace tessera
