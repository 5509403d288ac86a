#include "host/kmeans/checks/given_centers.hpp"

#include <tessera/error.hpp>

#include "host/kmeans/clustering.hpp"
#include "host/points/download.hpp"
#include "host/points/refusals.hpp"
#include "host/points/standardize.hpp"

namespace tessera {
namespace {

/// A quick test that spares most fits the passes. In each column, the centers of standardized rows have a
/// mean square of at most 1, so some are near 0.
bool could_be_standardized(const center_matrix& centers, tessera::metric metric) {
  std::vector<double> least(centers.columns(), HUGE_VAL);
  for (int row = 0; row < centers.rows(); ++row) {
    double largest = 0;
    for (int j = 0; const double value : centers[row]) {
      least[j] = std::min(least[j], std::abs(value));
      largest = std::max(largest, std::abs(value));
      ++j;
    }
    if (largest > 1e6 || (metric == metric::cosine && largest < 1e-6)) return false;
  }
  return std::ranges::max(least) <= 3;
}

}  // namespace

center_matrix given_centers(const queue& on, const kmeans_options& options, const column_scaling& scaling,
                            dtype type) {
  const std::string name = "initial_centers";
  if (scaling.means.empty() || options.initial_centers.rows() == 0)
    return checked_centers(on, name, options.initial_centers, type, options.metric);
  matrix centers = scaled(on, options.initial_centers, scaling, dtype::float64);
  for (index_t row = 0; row < centers.rows(); ++row)
    check_row(name, row, centers.values<double>().subspan(row * centers.columns(), centers.columns()),
              options.metric, /*standardized=*/true);
  return checked_centers(on, name, centers, type, options.metric);
}

void refuse_standardized_centers(dataset& data, const kmeans_options& options, const center_matrix& given,
                                 bool iterates) {
  const center_matrix unscaled = widened(data.work().queue, options.initial_centers);
  if (!could_be_standardized(unscaled, options.metric)) return;

  std::optional<clustering> start(std::in_place, data, given, dtype::float64, summing::weights);
  const std::vector<index_t> sizes = start->assign().sizes;
  const double error = start->error();

  // From the same clusters, the first iteration leads to the same centers.
  if (start.emplace(data, unscaled, dtype::float64).assign().sizes == sizes && iterates) return;
  const double unscaled_error = start->error();
  start->move_centers();
  const double unsettled = std::abs(unscaled_error - start->error());

  // A rough start in the right units may happen to do better unscaled, but is then far from settled.
  if (error > 1.05 * unscaled_error && error - unscaled_error > 50 * unsettled)
    refuse({.argument = "initial_centers"},
           "they suit the standardized rows as they are, but must be in the rows' own units; "
           "a model has those in centers-input-units.npy, Python's input_centers, or C++'s in_input_units");
}

}  // namespace tessera
