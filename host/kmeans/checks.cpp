#include "host/kmeans/checks.hpp"

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "kernels/common/kmeans/validate.hpp"
#include "kernels/common/kmeans/views.hpp"

namespace tessera {
namespace {
constexpr index_t max_rows = index_t{1} << 40;

template <class... Arguments>
[[noreturn]] void refuse(std::format_string<Arguments...> message, Arguments&&... arguments) {
  throw input_error(formatted(message, std::forward<Arguments>(arguments)...));
}
}  // namespace

void check_points(const source_shape& points) {
  if (points.rows < 0 || points.rows > max_rows)
    refuse("points: there are {} rows, but must be from 0 to {}", points.rows, max_rows);
  if (!kernels::is_point_type(points.type))
    refuse("points: the element type is {}, but must be float64, float32, float16, bfloat16, uint8 or int8",
           to_string(points.type));
  if (points.columns < 1 || points.columns > kernels::max_columns)
    refuse("points: there are {} columns, but must be from 1 to {}", points.columns, kernels::max_columns);
}

void check_centers(std::string_view name, matrix_view centers, index_t columns) {
  if (centers.rows() < 1 || centers.rows() > max_clusters)
    refuse("{}: there are {} rows, but must be from 1 to {}", name, centers.rows(), max_clusters);
  if (centers.columns() != columns)
    refuse("{}: there are {} columns, but the points have {}", name, centers.columns(), columns);
}

void check_length(std::string_view name, std::size_t length, index_t rows) {
  if (static_cast<index_t>(length) != rows) refuse("{}: there are {} values for {} rows", name, length, rows);
}

int check_options(const kmeans_options& options, index_t rows, index_t columns) {
  index_t k = options.k;
  if (const matrix_view given = options.initial_centers; given.rows() > 0 || given.columns() > 0) {
    check_centers("initial centers", given, columns);
    if (k != 0 && k != given.rows())
      refuse("initial centers: there are {} rows, but k is {}", given.rows(), k);
    if (options.restarts > 1)
      refuse("restarts is {}, but every start from the same initial centers ends alike", options.restarts);
    if (options.last_k != 0) refuse("last_k is {}, but initial centers fix k", options.last_k);
    if (options.method == method::bisecting)
      refuse("the method is bisecting, which cannot start from initial centers");
    k = given.rows();
  }
  if (k < 1 || k > rows)
    refuse("points: k is {}, but must be from 1 to the number of rows, which is {}", k, rows);
  if (k > max_clusters) refuse("k is {}, but must be at most {}", k, max_clusters);
  if (const index_t last = options.last_k; last != 0 && (last < k || last > std::min(rows, max_clusters)))
    refuse("points: last_k is {}, but must be from k, which is {}, to the number of rows, which is {}", last,
           k, rows);
  if (options.last_k != 0 && options.checkpoint.resume)
    refuse("resume is set, but a range of k up to last_k keeps no checkpoints");
  if (options.passes != 0 && options.method != method::minibatch)
    refuse("passes is {}, but the method is {} and not minibatch", options.passes, to_string(options.method));
  if (std::isnan(options.passes) || options.passes < 0 || options.passes > 1000)
    refuse("passes is {}, but must be from 0 to 1000", options.passes);
  if (options.checkpoint.resume && options.checkpoint.path.empty())
    refuse("resume is set, but the checkpoint has no path");
  if (options.max_iterations < 0)
    refuse("max_iterations is {}, but must not be negative", options.max_iterations);
  if (options.restarts < 1) refuse("restarts is {}, but must be at least 1", options.restarts);
  if (std::isnan(options.tolerance) || options.tolerance < 0 || options.tolerance > 1)
    refuse("tolerance is {}, but must be from 0 to 1", options.tolerance);
  return static_cast<int>(k);
}

void check_row(std::string_view name, index_t row, std::span<const double> values, metric measure,
               bool standardized) {
  const std::string_view when = standardized ? " after standardizing" : "";
  const auto columns = static_cast<int>(values.size());
  for (int j = 0; j < columns; ++j) {
    if (limits_of(measure).admit(values[j])) continue;
    if (!std::isfinite(values[j]))
      refuse("{}: row {}, column {}: {} is not a finite number{}", name, row, j, values[j], when);
    refuse("{}: row {}, column {}: {} is beyond {}{}, where distances could overflow", name, row, j,
           values[j], limits_of(measure).highest, when);
  }
  if (measure == metric::cosine &&
      kernels::usable_norm(
          sum_of_squares(kernels::serial_team{}, columns, [&](int j) { return values[j]; })) == 0)
    refuse("{}: row {} is zero{} (or shorter than 1e-150), so it has no direction for the cosine metric",
           name, row, when);
}

void refuse_changed_rows(index_t first, index_t count) {
  refuse("points: rows {} to {} changed between two passes over them", first, first + count - 1);
}

void refuse_changed_values() { refuse("points: the values or their weights changed during the fit"); }

void refuse_weight(index_t row, double weight) {
  refuse("weights: row {}: the weight is {}, but must be from 0 to {}", row, weight,
         kernels::weight_limits.highest);
}

}  // namespace tessera
