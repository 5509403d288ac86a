#include "host/points/refusals.hpp"

#include "kernels/common/kmeans/views.hpp"

namespace tessera {

void refuse(error_fields place, const message& cause) {
  throw input_error(place_of(std::move(place)), cause);
}

void check_points(const source_shape& points) {
  constexpr index_t max_rows = index_t{1} << 40;
  if (points.rows < 0 || points.rows > max_rows)
    refuse({.argument = "points"},
           formatted("there are {} rows, but must be from 0 to {}", points.rows, max_rows));
  if (!kernels::is_point_type(points.type))
    refuse({.argument = "points"},
           formatted("the element type is {}, but must be float64, float32, float16, bfloat16, uint8 or int8",
                     to_string(points.type)));
  if (points.columns < 1 || points.columns > kernels::max_columns)
    refuse({.argument = "points"},
           formatted("there are {} columns, but must be from 1 to {}", points.columns, kernels::max_columns));
}

void check_centers(const std::string& argument, matrix_view centers, index_t columns) {
  if (centers.rows() < 1 || centers.rows() > max_clusters)
    refuse({.argument = argument},
           formatted("there are {} rows, but must be from 1 to {}", centers.rows(), max_clusters));
  if (centers.columns() != columns)
    refuse({.argument = argument},
           formatted("there are {} columns, but the points have {}", centers.columns(), columns));
}

void check_length(const std::string& argument, std::size_t length, index_t rows) {
  if (static_cast<index_t>(length) != rows)
    refuse({.argument = argument}, formatted("there are {} values for {} rows", length, rows));
}

void check_row(const std::string& argument, index_t row, std::span<const double> values,
               tessera::metric metric, bool standardized) {
  const std::string_view when = standardized ? " after standardizing" : "";
  const auto columns = static_cast<int>(values.size());
  for (int j = 0; j < columns; ++j) {
    if (limits_of(metric).admit(values[j])) continue;
    if (!std::isfinite(values[j]))
      refuse({errc::not_finite, argument, row, j}, formatted("{} is not a finite number{}", values[j], when));
    refuse({errc::out_of_range, argument, row, j},
           formatted("{} is beyond {}{}, where distances could overflow", values[j],
                     limits_of(metric).highest, when));
  }
  // Leaving out zero rows would not help with one that only standardizing has made zero.
  if (metric == metric::cosine && kernels::usable_norm(sum_of_squares(kernels::serial_team{}, columns,
                                                                      [&](int j) { return values[j]; })) == 0)
    refuse(
        {standardized ? errc::other : errc::zero_row, argument, row},
        formatted("the row is zero{} (or shorter than 1e-150), so it has no direction for the cosine metric",
                  when));
}

void refuse_changed_rows(index_t first, index_t count) {
  refuse({.argument = "points"},
         formatted("rows {} to {} changed between two passes over them", first, first + count - 1));
}

void refuse_changed_values() {
  refuse({.argument = "points"}, "the values or their weights changed during the fit");
}

}  // namespace tessera
