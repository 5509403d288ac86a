#include "host/kmeans/checks/underflow.hpp"

#include <numeric>

#include <tessera/error.hpp>

#include "host/kmeans/clustering.hpp"
#include "host/points/download.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace {

/// The least magnitude whose square, or cube, the metric still holds. 0 if it takes no power.
double least_magnitude(tessera::metric metric) {
  const kernels::formula formula = kernels::formula_of(metric);
  if (formula == kernels::formula::absolutes || formula == kernels::formula::largest) return 0;
  return formula == kernels::formula::cubes ? 1e-100 : 1e-150;
}

/// A value as a distance sees it.
struct flushed {
  double least;

  double operator()(double value) const { return std::abs(value) < least ? 0 : value; }

  bool hides_difference(std::span<const double> a, std::span<const double> b) const {
    return std::ranges::equal(a, b, {}, *this, *this) && !std::ranges::equal(a, b);
  }
};

/// Two centers that differ only below the least magnitude, if there are any.
std::optional<std::pair<index_t, index_t>> find_vanishing_gap(const center_matrix& centers, flushed seen) {
  std::vector<index_t> order(centers.rows());
  std::ranges::iota(order, 0);
  const auto is_plain = [&](index_t row) { return std::ranges::equal(centers[row], centers[row], {}, seen); };
  if (std::ranges::all_of(order, is_plain)) return {};
  std::ranges::stable_sort(order, [&](index_t a, index_t b) {
    return std::ranges::lexicographical_compare(centers[a], centers[b], {}, seen, seen);
  });
  const auto pair = std::ranges::adjacent_find(
      order, [&](index_t a, index_t b) { return seen.hides_difference(centers[a], centers[b]); });
  if (pair == order.end()) return {};
  return std::pair{pair[0], pair[1]};
}

/// Whether a cluster is empty although a row of some weight differs from its center, unseen.
bool merges_rows(dataset& data, const center_matrix& centers, flushed seen) {
  clustering clusters(data, centers, dtype::float64, summing::weights);
  if (clusters.assign().empty_clusters().empty()) return false;
  const queue& on = data.work().queue;
  const int columns = data.shape().columns;
  const int step = kernels::ceil_div(1 << 16, columns);
  int found = 0;
  clusters.labels().read({}, [&](const kernels::point_rows& rows, const label_t* own_labels) {
    const matrix_view all(rows.data, rows.type, rows.count, columns, rows.stride);
    for (int first = 0; first < rows.count && found == 0; first += step) {
      const int count = std::min(step, rows.count - first);
      const center_matrix points = widened(on, all.slice(first, count));
      const std::vector<label_t> labels = on.download(own_labels + first, count);
      const std::vector<double> weights =
          rows.weights != nullptr ? on.download(rows.weights + first, count) : std::vector<double>(count, 1);
      for (index_t i = 0; i < count; ++i)
        if (weights[i] > 0 && seen.hides_difference(points[i], centers[labels[i]])) found = 1;
    }
  });
  return std::ranges::contains(data.work().ranks.gather(std::vector{found}), 1);
}

}  // namespace

void refuse_vanishing_values(const dataset& data) {
  const double least = least_magnitude(data.metric());
  if (kernels::power_of_two(data.point_range().high) < least)
    refuse({.argument = "points"},
           formatted("no value reaches {}, so distances would underflow; scale or standardize them", least));
}

void refuse_vanishing_gaps(const center_matrix& centers, tessera::metric metric) {
  const flushed seen{least_magnitude(metric)};
  if (const auto pair = find_vanishing_gap(centers, seen))
    refuse({.argument = "centers"},
           formatted("rows {} and {} differ only in values below {}, so distances would underflow; scale the "
                     "centers and the points",
                     pair->first, pair->second, seen.least));
}

bool has_tiny_values(const dataset& data) {
  return kernels::power_of_two(data.point_range().low) < least_magnitude(data.metric());
}

void refuse_underflowed_fit(dataset& data, const center_matrix& centers) {
  const flushed seen{least_magnitude(data.metric())};
  if (has_tiny_values(data) && (find_vanishing_gap(centers, seen) || merges_rows(data, centers, seen)))
    refuse({.argument = "points"},
           formatted("some rows differ only in values below {}, so distances would underflow; scale or "
                     "standardize them",
                     seen.least));
}

}  // namespace tessera
