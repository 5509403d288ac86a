#include <algorithm>
#include <cstring>

#include <tessera/error.hpp>
#include <tessera/source.hpp>

#include "host/runtime/format.hpp"

namespace tessera {

memory_source::memory_source(matrix_view points, std::span<const double> weights)
    : rows_{points, weights.empty() ? nullptr : weights.data()} {
  if (!weights.empty() && std::ssize(weights) != points.rows())
    throw input_error(formatted("weights: there are {} values for {} rows", weights.size(), points.rows()));
}

source_shape memory_source::shape() const {
  return {rows_.points.type(), rows_.points.rows(), rows_.points.columns(), rows_.weights != nullptr};
}

void memory_source::read(index_t first, index_t count, void* points, double* weights) {
  const matrix_view wanted = rows_.points.slice(first, count);
  const std::size_t width = wanted.columns() * size_of(wanted.type());
  for (index_t row = 0; row < count; ++row)
    std::memcpy(static_cast<std::byte*>(points) + row * width, wanted.row(row), width);
  if (rows_.weights != nullptr) std::copy_n(rows_.weights + first, count, weights);
}

}  // namespace tessera
