// Refusals of rows, centers and weights that cannot be used.
#pragma once
#include <span>
#include <string>

#include <tessera/kmeans.hpp>

#include "host/runtime/format.hpp"
#include "kernels/common/kmeans/validate.hpp"

namespace tessera {

inline constexpr index_t max_clusters = index_t{1} << 30;

/// Throws `input_error`.
[[noreturn]] void refuse(error_fields place, const message& cause);

void check_points(const source_shape& points);
void check_centers(const std::string& argument, matrix_view centers, index_t columns);
void check_length(const std::string& argument, std::size_t length, index_t rows);

constexpr kernels::value_limits limits_of(tessera::metric metric) {
  return metric == metric::minkowski ? kernels::cube_limits : kernels::point_limits;
}

/// Throws if a value is out of the metric's limits, or if the metric needs a direction and the row has none.
void check_row(const std::string& argument, index_t row, std::span<const double> values,
               tessera::metric metric, bool standardized = false);
[[noreturn]] void refuse_changed_rows(index_t first, index_t count);
[[noreturn]] void refuse_changed_values();

}  // namespace tessera
