#include "host/kmeans/fit.hpp"

#include <tessera/error.hpp>

#include "host/kmeans/change_watch.hpp"
#include "host/kmeans/checks.hpp"
#include "host/kmeans/fallback.hpp"
#include "host/kmeans/outcome.hpp"
#include "host/kmeans/scaling.hpp"
#include "host/kmeans/scores.hpp"
#include "host/kmeans/starts.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/stopwatch.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

std::vector<double> given_centers(const queue& on, const kmeans_options& options,
                                  const column_scaling& scaling, dtype type) {
  const bool scales = !scaling.means.empty() && options.initial_centers.rows() > 0;
  return checked_centers(
      on, "initial centers",
      scales ? scaled(on, options.initial_centers, scaling, dtype::float64) : options.initial_centers, type,
      options.metric);
}

void refuse_vanishing_distances(const dataset& data) {
  const kernels::formula formula = kernels::formula_of(data.measure());
  if (formula == kernels::formula::absolutes || formula == kernels::formula::largest) return;
  const double least = formula == kernels::formula::cubes ? 1e-100 : 1e-150;
  if (kernels::power_of_two(data.point_range().high) < least)
    throw input_error(formatted(
        "points: no value reaches {}, so distances would underflow; scale or standardize them", least));
}

kmeans_model finish(dataset& data, const kmeans_options& options, start_runner::outcome& found) {
  const dtype type = center_type_for(data.shape().type);
  if (!found.labelling) {
    clustering best(data, found.best.centers, type, summing::weights);
    found.labelling = best.assign();
    best.spot_check();
  }
  kmeans_model model = model_of(data, found.best, std::move(*found.labelling), type);
  model.seed_seconds = found.seed_seconds;
  model.errors = std::move(found.errors);
  if (options.record_errors && model.errors.empty()) {  // the start had ended before a resume
    model.errors.assign(model.iterations, std::nan(""));
    model.errors.push_back(found.best.error);
  }
  for (double& error : model.errors) error *= reported_unit(options.metric);
  deliver_labels(data, options, model);
  return model;
}

kmeans_model choose_k(dataset& data, kmeans_options options, progress_reporter& progress) {
  options.checkpoint = {};
  scorer scores(data, options.seed);
  std::vector<k_scores> tried;
  start_runner::outcome suggested;
  double highest = -HUGE_VAL;
  double seed_seconds = 0;
  for (auto k = static_cast<int>(options.k); k <= options.last_k; ++k)
    start_runner(data, options, k, {}, progress).run([&](start_runner::outcome& found) {
      tried.push_back(scores.score(found.best.centers, found.best.error * reported_unit(options.metric)));
      seed_seconds += found.seed_seconds;
      if (k == options.k || tried.back().silhouette > highest) suggested = std::move(found);
      highest = std::fmax(highest, tried.back().silhouette);
    });
  suggested.labelling.reset();
  suggested.seed_seconds = seed_seconds;
  kmeans_model model = finish(data, options, suggested);
  model.tried = std::move(tried);
  return model;
}

kmeans_model fit_once(const job& work, row_source& raw, const kmeans_options& options) {
  const traced phase("fit");
  const stopwatch time;
  job_shape shape = agree_on_shape(work, raw);
  const int k = check_options(options, shape.rows, shape.columns);
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.own_rows);
  const change_watch watch(work, raw);
  progress_reporter progress(options, k);
  const auto remind = [&] { progress.remind(); };

  scaled_source source(work, raw,
                       options.standardize ? measure_scaling(work, raw, remind) : column_scaling{});
  if (!source.scaling().means.empty()) shape.type = center_type_for(shape.type);
  const std::vector<double> given =
      given_centers(work.on, options, source.scaling(), center_type_for(shape.type));

  const bool chooses_k = options.last_k != 0;
  workload load =
      start_runner::workload_for(shape, options, chooses_k ? static_cast<int>(options.last_k) : k);
  if (chooses_k) load.other_bytes += scorer::bytes_for(shape);
  dataset data(work, source, shape, load);
  data.between_batches = remind;
  data.survey_all(!options.checkpoint.path.empty() && !chooses_k);
  // A part of a larger job, as in bisecting, may well hold only the tiny values.
  if (k + options.last_k > 1 && work.granted_bytes == 0) refuse_vanishing_distances(data);

  kmeans_model model;
  if (chooses_k)
    model = choose_k(data, options, progress);
  else
    start_runner(data, options, k, given, progress).run([&](start_runner::outcome& found) {
      model = finish(data, options, found);
    });
  watch.check();
  model.scaling = source.scaling();
  model.iterate_seconds = time.seconds() - model.seed_seconds;
  return model;
}

}  // namespace

kmeans_model fit(const job& work, row_source& raw, const kmeans_options& options) {
  return with_fallback([&] { return fit_once(work, raw, options); });
}

}  // namespace tessera
