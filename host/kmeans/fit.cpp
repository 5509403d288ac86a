#include "host/kmeans/fit.hpp"

#include <chrono>

#include "host/kmeans/checks.hpp"
#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/seeding.hpp"

namespace tessera {
namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void keep_result(clustering& state, lloyd_report report, std::span<label_t> labels, kmeans_model& model) {
  model.centers = state.centers().download();
  model.sizes = std::move(report.last_pass.sizes);
  model.inertia = state.error() * reported_unit(model.metric);
  model.iterations = report.iterations;
  model.converged = report.converged;
  state.data().for_each([&](const device_batch& batch, label_t* own) {
    state.work().on.copy(&labels[batch.rows().first - state.data().shape().first_row], own,
                         batch.rows().count * sizeof(label_t));
  });
  state.work().on.wait();
}

}  // namespace

kmeans_model fit(const job& work, row_source& source, const kmeans_options& options) {
  const auto start = std::chrono::steady_clock::now();
  const job_shape shape = agree_on_shape(work, source);
  const int k = check_options(options, shape.rows, shape.columns);
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.own_rows);
  const std::vector<double> given = checked_centers(work.on, "initial centers", options.initial_centers,
                                                    center_type_for(shape.type), options.metric);

  kmeans_model model{.metric = options.metric, .device = work.on.where()};
  if (options.labels_out.empty()) model.labels.resize(shape.own_rows);
  clustering state(work, source, shape, k, options.metric);
  seeder seeds(state, options.init, options.seed);
  double lowest_error = HUGE_VAL;
  for (int restart = 0; restart < options.restarts; ++restart) {
    const progress_reporter report_progress{options.on_progress, restart};
    if (given.empty()) {
      const auto seeding_start = std::chrono::steady_clock::now();
      state.start_from(seeds.choose(restart, report_progress));
      model.seed_seconds += seconds_since(seeding_start);
    } else {
      state.start_from(given);
    }
    lloyd_report report = run_lloyd(state, {options.max_iterations, options.tolerance}, report_progress);
    if (state.error() >= lowest_error) continue;
    lowest_error = state.error();
    keep_result(state, std::move(report), options.labels_out.empty() ? model.labels : options.labels_out,
                model);
  }
  model.iterate_seconds = seconds_since(start) - model.seed_seconds;
  return model;
}

kmeans_model kmeans(matrix_view points, const kmeans_options& options, const execution& how) {
  if (!options.weights.empty()) check_length("weights", options.weights.size(), points.rows());
  alone ranks;
  memory_source source(points, options.weights);
  return fit(job(resolve(how, points.data()), ranks), source, options);
}

}  // namespace tessera
