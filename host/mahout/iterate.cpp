#include "host/mahout/iterate.hpp"

#include <algorithm>
#include <cmath>

#include "host/kmeans/moments.hpp"

namespace tessera::mahout {
namespace {

/// A cluster with no rows stays as it is, and has converged.
void move(cluster& moved, index_t count, const double* sums, const double* squares,
          const iteration_rules& rules) {
  const double s0 = static_cast<double>(count) + rules.tasks * moved.s0;
  moved.converged = true;
  if (s0 == 0) return;

  cluster_vector center{moved.center.values, moved.center.form};
  if (s0 > 1) moved.radius = center;
  for (std::size_t j = 0; j < center.values.size(); ++j) {
    const double s1 = sums[j] + rules.tasks * moved.s1.values[j];
    const double s2 = squares[j] + rules.tasks * moved.s2.values[j];
    center.values[j] = s1 / s0;
    if (s0 > 1) moved.radius.values[j] = std::sqrt(std::max(s0 * s2 - s1 * s1, 0.0)) / s0;
  }
  moved.converged = rules.measure.distance(center.values, moved.center.values) <= rules.convergence_delta;
  moved.observations = static_cast<index_t>(s0);
  moved.total_observations += moved.observations;
  moved.s0 = 0;
  moved.s1 = moved.s2 = center.zeros();
  moved.center = std::move(center);
}

}  // namespace

matrix centers_of(const std::vector<cluster>& clusters) {
  matrix centers(dtype::float64, std::ssize(clusters), std::ssize(clusters.front().center.values));
  auto next = centers.values<double>().begin();
  for (const cluster& each : clusters) next = std::ranges::copy(each.center.values, next).out;
  return centers;
}

void iterate(row_source& points, std::vector<cluster>& clusters, const iteration_rules& rules,
             const execution& how, const iteration_sink& after_iteration) {
  int iteration = 0;
  const auto update = [&](const cluster_moments& found, matrix& centers) {
    for (index_t i = 0; i < std::ssize(clusters); ++i)
      move(clusters[i], found.counts[i], &found.sums.values<double>()[i * centers.columns()],
           &found.squares.values<double>()[i * centers.columns()], rules);
    centers = centers_of(clusters);
    const bool last =
        ++iteration == rules.max_iterations || std::ranges::all_of(clusters, &cluster::converged);
    after_iteration(iteration, last);
    return !last;
  };
  alone ranks;
  iterate_moments(job(resolve(how, nullptr), ranks), points, centers_of(clusters), rules.measure.metric(),
                  update);
}

}  // namespace tessera::mahout
