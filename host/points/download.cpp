#include "host/points/download.hpp"

#include <algorithm>

#include "host/runtime/resolve.hpp"

namespace tessera {

matrix_view on_host(const queue& on, matrix_view values, buffer& copy) {
  if (!device_of(values.data(), on.how()).is_cuda()) return values;
  const std::size_t element = size_of(values.type());
  const std::size_t width = values.columns() * element;
  copy = buffer(values.rows() * width);
  on.copy_rows(copy.data(), width, values.data(), values.stride() * element, width, values.rows());
  on.wait();
  return {copy.data(), values.type(), values.rows(), values.columns()};
}

std::vector<double> widened(const queue& on, matrix_view values, int pitch) {
  buffer copy;
  const matrix_view host = on_host(on, values, copy);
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

}  // namespace tessera
