#include "host/mahout/iterate.hpp"

#include <algorithm>
#include <cmath>

#include "host/kmeans/moments.hpp"
#include "host/kmeans/several_gpus.hpp"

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
  const std::vector<cluster> start = clusters;
  run_on_shares(points, how, [&](const job& work, row_source& own_points) {
    // Every rank gets the same sums, and moves its own copy of the clusters alike.
    const bool reports = work.ranks.rank() == 0;
    std::vector<cluster> copy = reports ? std::vector<cluster>() : start;
    std::vector<cluster>& own = reports ? clusters : copy;
    int iteration = 0;
    const auto update = [&](const cluster_moments& found, matrix& centers) {
      for (index_t i = 0; i < std::ssize(own); ++i)
        move(own[i], found.counts[i], &found.sums.values<double>()[i * centers.columns()],
             &found.squares.values<double>()[i * centers.columns()], rules);
      centers = centers_of(own);
      const bool last = ++iteration == rules.max_iterations || std::ranges::all_of(own, &cluster::converged);
      if (reports) after_iteration(iteration, last);
      return !last;
    };
    iterate_moments(work, own_points, centers_of(start), rules.measure.metric(), update);
  });
}

}  // namespace tessera::mahout
