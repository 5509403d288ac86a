#include "host/kmeans/fit.hpp"

#include <tessera/error.hpp>

#include "host/kmeans/checks.hpp"
#include "host/kmeans/fallback.hpp"
#include "host/kmeans/given_centers.hpp"
#include "host/kmeans/light_weights.hpp"
#include "host/kmeans/model/fit_result.hpp"
#include "host/kmeans/model/scores.hpp"
#include "host/kmeans/starts.hpp"
#include "host/kmeans/underflow.hpp"
#include "host/points/change_watch.hpp"
#include "host/points/standardize.hpp"
#include "host/runtime/stopwatch.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

kmeans_model finish(dataset& data, const kmeans_options& options, start_runner::outcome& found) {
  const dtype type = center_type_for(data.shape().type);
  if (!found.labelling) {
    clustering best(data, found.best.centers, type, summing::weights);
    found.labelling = best.assign();
    best.spot_check();
  }
  kmeans_model model = model_of(data, found.best, std::move(*found.labelling), type);
  if (data.work().granted_bytes == 0) refuse_light_clusters(data, model);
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

kmeans_model choose_k(dataset& data, kmeans_options options, double unit_weight,
                      progress_reporter& progress) {
  options.checkpoint = {};
  std::vector<k_scores> tried;
  start_runner::outcome suggested;
  double highest = -HUGE_VAL;
  double seed_seconds = 0;
  for (auto k = static_cast<int>(options.k); k <= options.last_k; ++k)
    start_runner(data, options, k, {}, progress).run([&](start_runner::outcome& found) {
      refuse_underflowed_fit(data, found.best.centers);
      tried.push_back(score_centers(data, found.best.centers,
                                    found.best.error * reported_unit(options.metric), options.seed,
                                    unit_weight));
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

kmeans_model fit_once(const job& work, row_source& raw, const kmeans_options& options, int weight_shift) {
  const traced phase("fit");
  const stopwatch time;
  job_shape shape = shape_of_job(work, raw);
  const int k = check_options(options, shape.rows, shape.columns);
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.own_rows);
  const change_watch watch(work, raw);
  progress_reporter progress(options, k);
  const auto remind = [&] { progress.remind(); };

  scaled_source source(work, raw,
                       options.standardize ? measure_scaling(work, raw, remind) : column_scaling{});
  shape.standardized = !source.scaling().means.empty();
  if (shape.standardized) shape.type = center_type_for(shape.type);
  const std::vector<double> given =
      given_centers(work.queue, options, source.scaling(), center_type_for(shape.type));

  const bool chooses_k = options.last_k != 0;
  workload load =
      start_runner::workload_for(shape, options, chooses_k ? static_cast<int>(options.last_k) : k);
  if (chooses_k) load.other_bytes += scoring_bytes(shape, options.last_k);
  dataset data(work, source, shape, load);
  data.between_batches = remind;
  data.validate_all(!options.checkpoint.path.empty() && !chooses_k);
  if (data.weightless()) throw input_error("weights: every weight is 0");
  if (weight_shift == 0) require_normal_weights(data);
  // A part of a larger job, as in bisecting, may well hold only the tiny values.
  const bool must_separate = k + options.last_k > 1 && work.granted_bytes == 0;
  if (must_separate) refuse_vanishing_values(data);
  if (shape.standardized && !given.empty()) refuse_standardized_centers(data, options, given);

  kmeans_model model;
  if (chooses_k)
    model = choose_k(data, options, std::ldexp(1.0, weight_shift), progress);
  else
    start_runner(data, options, k, given, progress).run([&](start_runner::outcome& found) {
      if (must_separate) refuse_underflowed_fit(data, found.best.centers);
      model = finish(data, options, found);
    });
  watch.check();
  model.scaling = source.scaling();
  model.iterate_seconds = time.seconds() - model.seed_seconds;
  return model;
}

}  // namespace

kmeans_model fit(const job& work, row_source& raw, const kmeans_options& options) {
  return with_normal_weights(work, raw, [&](row_source& rows, int shift) {
    return with_fallback([&] { return fit_once(work, rows, options, shift); });
  });
}

}  // namespace tessera
