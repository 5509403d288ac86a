// Refusals of bad arguments. A message begins with the argument's name, then gives the place and the cause.
#pragma once
#include <span>
#include <string_view>

#include <tessera/kmeans.hpp>

#include "kernels/common/kmeans/validate.hpp"

namespace tessera {

inline constexpr index_t max_clusters = index_t{1} << 30;

void check_points(const source_shape& points);
void check_centers(std::string_view name, matrix_view centers, index_t columns);
void check_length(std::string_view name, std::size_t length, index_t rows);

/// Returns k, which given centers may imply.
int check_options(const kmeans_options& options, index_t rows, index_t columns);

constexpr kernels::value_limits limits_of(metric measure) {
  return measure == metric::minkowski ? kernels::cube_limits : kernels::point_limits;
}

/// Throws if a value is out of the metric's limits, or if the metric needs a direction and the row has none.
void check_row(std::string_view name, index_t row, std::span<const double> values, metric measure,
               bool standardized = false);
[[noreturn]] void refuse_changed_rows(index_t first, index_t count);
[[noreturn]] void refuse_changed_values();
[[noreturn]] void refuse_weight(index_t row, double weight);

}  // namespace tessera
