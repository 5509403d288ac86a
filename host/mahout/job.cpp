#include <tessera/mahout.hpp>

#include "host/mahout/iterate.hpp"
#include "host/mahout/run_folder.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera::mahout {
namespace {

job_result run_on(points& input, run_folder& folder, const job_options& options, const execution& how) {
  const index_t parts = std::ssize(input.parts());
  const measure chosen = options.distance_measure.empty() ? measure() : measure(options.distance_measure);
  const seeds start = options.k > 0
                          ? draw_seeds(input, options.k, options.random_seed, chosen)
                          : seeds{.clusters = read_initial_clusters(options.clusters, input.shape().columns)};
  const iteration_rules rules{.measure = measure(start.clusters.front().measure_class),
                              .convergence_delta = options.convergence_delta,
                              .max_iterations = options.max_iterations,
                              .tasks = options.sequential ? 1 : static_cast<int>(parts)};

  std::vector<cluster> clusters = start.clusters;
  job_result result{0, rules.measure.class_name()};
  iterate(input, clusters, rules, how, [&](int iteration, bool last) {
    if (iteration == 1) folder.begin(start);  // only now is the input known to be good
    folder.write_iteration(iteration, last, clusters);
    result.iterations = iteration;
  });
  if (options.clustering)
    folder.write_points(parts, [&](const point_sink& take) {
      classify(input, clusters, {rules.measure, options.outlier_threshold, options.sequential}, how, take);
    });
  return result;
}

}  // namespace

job_result run_kmeans(const job_options& options, const execution& how) {
  const default_float_mode mode;
  if (options.k < 0) throw input_error(place_of({errc::bad_option, "k"}), "this must not be negative");
  if (options.max_iterations < 1)
    throw input_error(place_of({errc::bad_option, "max_iterations"}), "this must be at least 1");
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
