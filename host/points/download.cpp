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

center_matrix widened(const queue& on, matrix_view values) {
  buffer copy;
  const matrix_view host = on_host(on, values, copy);
  center_matrix wide(host.rows(), static_cast<int>(host.columns()));
  visit(host.type(), [&]<class T>(T) {
    for (index_t row = 0; row < host.rows(); ++row)
      std::ranges::transform(std::span(static_cast<const T*>(host.row(row)), host.columns()),
                             wide[row].begin(), [](T value) { return static_cast<double>(value); });
  });
  return wide;
}

center_matrix download_points(const queue& on, kernels::point_panels panels, index_t count) {
  std::vector<double> values =
      on.download(panels.values, kernels::point_panels::size_for(count, panels.columns));
  const kernels::point_panels host{values.data(), panels.columns};
  center_matrix points(count, panels.columns);
  for (index_t point = 0; point < count; ++point)
    for (int j = 0; double& value : points[point]) value = host(point, j++);
  return points;
}

center_matrix download_centers(const queue& on, const kernels::center_table& centers) {
  center_matrix copy(centers.k, centers.columns);
  on.copy(copy.bytes().data(), centers.values, copy.bytes().size());
  on.wait();
  return copy;
}

buffer upload_centers(const queue& on, const center_matrix& centers) {
  buffer copy = on.allocate<std::byte>(std::ssize(centers.bytes()));
  on.copy(copy.data(), centers.bytes().data(), copy.size());
  return copy;
}

}  // namespace tessera
