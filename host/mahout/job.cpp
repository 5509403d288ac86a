// Mahout's rules for moving centers and for stopping, on the library's loop.
#include <algorithm>
#include <cmath>

#include <tessera/mahout.hpp>

#include "host/kmeans/moments.hpp"
#include "host/kmeans/several_gpus.hpp"
#include "host/mahout/run_folder.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera::mahout {
namespace {

/// A cluster with no rows stays as it is, and has converged. Each of Mahout's `tasks` starts from the sums
/// that the cluster holds, so those count that many times.
void move_cluster(cluster& moved, index_t count, const double* sums, const double* squares, int tasks,
                  measure distance, double delta) {
  const double s0 = static_cast<double>(count) + tasks * moved.s0;
  moved.converged = true;
  if (s0 == 0) return;

  cluster_vector center{moved.center.values, moved.center.form};
  if (s0 > 1) moved.radius = center;
  for (std::size_t j = 0; j < center.values.size(); ++j) {
    const double s1 = sums[j] + tasks * moved.s1.values[j];
    const double s2 = squares[j] + tasks * moved.s2.values[j];
    center.values[j] = s1 / s0;
    if (s0 > 1) moved.radius.values[j] = std::sqrt(std::max(s0 * s2 - s1 * s1, 0.0)) / s0;
  }
  moved.converged = distance.distance(center.values, moved.center.values) <= delta;
  moved.observations = static_cast<index_t>(s0);
  moved.total_observations += moved.observations;
  moved.s0 = 0;
  moved.s1 = moved.s2 = center.zeros();
  moved.center = std::move(center);
}

job_result run_on(points& input, run_folder& folder, const job_options& options, const execution& how) {
  const int tasks = options.sequential ? 1 : static_cast<int>(input.parts().size());
  const measure chosen = options.distance_measure.empty() ? measure() : measure(options.distance_measure);
  const seeds start = options.k > 0
                          ? draw_seeds(input, options.k, options.random_seed, chosen)
                          : seeds{.clusters = read_initial_clusters(options.clusters, input.shape().columns)};
  const measure distance(start.clusters.front().measure_class);

  std::vector<cluster> final_clusters;
  job_result result{0, distance.class_name()};
  run_on_shares(input, how, [&](const job& work, row_source& own_points) {
    // Every rank gets the same sums, and moves its own copy of the clusters alike.
    const bool writes = work.ranks.rank() == 0;
    std::vector<cluster> clusters = start.clusters;
    int iteration = 0;
    const auto update = [&](const cluster_moments& found, matrix& centers) {
      for (index_t i = 0; i < std::ssize(clusters); ++i)
        move_cluster(clusters[i], found.counts[i], &found.sums.values<double>()[i * centers.columns()],
                     &found.squares.values<double>()[i * centers.columns()], tasks, distance,
                     options.convergence_delta);
      centers = centers_of(clusters);
      const bool last =
          ++iteration == options.max_iterations || std::ranges::all_of(clusters, &cluster::converged);
      if (writes && iteration == 1) folder.begin(start);  // only now is the input known to be good
      if (writes) folder.write_iteration(iteration, last, clusters);
      return !last;
    };
    iterate_moments(work, own_points, centers_of(clusters), distance.metric(), update);
    if (!writes) return;
    final_clusters = std::move(clusters);
    result.iterations = iteration;
  });
  if (options.clustering) folder.write_points(input, final_clusters, distance, how);
  return result;
}

}  // namespace

job_result run_kmeans(const job_options& options, const execution& how) {
  const default_float_mode mode;
  if (options.k < 0) throw input_error(place_of({errc::bad_option, "k"}), "this must not be negative");
  if (options.max_iterations < 1)
    throw input_error(place_of({errc::bad_option, "max_iterations"}), "this must be at least 1");
  if (options.output.empty() || options.clusters.empty())
    throw input_error(place_of({errc::bad_option, options.output.empty() ? "output" : "clusters"}),
                      "this must not be empty");
  run_folder folder(options);
  points input(options.input, how);
  try {
    return run_on(input, folder, options, beside(input.resident_bytes(), how));
  } catch (const input_error& problem) {
    // An error about a seed or an initial center names no file yet.
    error_fields fields = problem.fields();
    if (!fields.file.empty()) throw;
    if (const std::optional<error_place> place = input.locate(fields))
      throw input_error(*place, problem.cause());
    if (fields.argument != "initial_centers") throw;
    fields.file = options.clusters;
    throw input_error(place_of(fields), problem.cause());
  }
}

}  // namespace tessera::mahout
