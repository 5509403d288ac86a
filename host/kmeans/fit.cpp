#include "host/kmeans/fit.hpp"

#include <tessera/error.hpp>

#include "host/kmeans/checks/given_centers.hpp"
#include "host/kmeans/checks/light_weights.hpp"
#include "host/kmeans/checks/underflow.hpp"
#include "host/kmeans/fallback.hpp"
#include "host/kmeans/methods/choose_k.hpp"
#include "host/kmeans/model/fit_result.hpp"
#include "host/kmeans/model/scores.hpp"
#include "host/kmeans/options.hpp"
#include "host/kmeans/starts.hpp"
#include "host/points/change_watch.hpp"
#include "host/points/refusals.hpp"
#include "host/points/standardize.hpp"
#include "host/runtime/stopwatch.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

/// The rows of a subset may well hold only tiny values or light weights, which the whole has been checked
/// for.
enum class extent : std::uint8_t { whole, subset };

kmeans_model fit_once(const job& work, row_source& raw, job_shape shape, const kmeans_options& options,
                      int weight_shift, extent rows) {
  const traced phase("fit");
  const stopwatch time;
  const int k = checked_k(options, shape.rows, shape.columns);
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.own_rows);
  const change_watch watch(work, raw);
  work.progress->listen(options.on_progress, k);

  scaled_source source(work, raw, options.standardize ? measure_scaling(work, raw) : column_scaling{});
  shape.standardized = !source.scaling().means.empty();
  if (shape.standardized) shape.type = center_type_for(shape.type);
  const center_matrix given =
      given_centers(work.queue, options, source.scaling(), center_type_for(shape.type));

  const bool chooses_k = options.last_k != 0;
  const method_setup setup{options, chooses_k ? static_cast<int>(options.last_k) : k, given};
  workload load = plan_starts(work, shape, setup);
  if (chooses_k) load.other_bytes += scoring_bytes(shape, options.last_k);
  dataset data(work, source, shape, load);
  data.validate_all(!options.checkpoint.path.empty() && !chooses_k);
  if (data.weightless()) refuse({.argument = "weights"}, "every weight is 0");
  if (weight_shift == 0) require_normal_weights(data);
  const bool must_separate = k + options.last_k > 1 && rows == extent::whole;
  if (must_separate) refuse_vanishing_values(data);
  if (shape.standardized && !given.empty())
    refuse_standardized_centers(data, options, given,
                                info_of(options.method).make(setup)->final_iterations().max_iterations > 0);

  kmeans_model model;
  const auto finish = [&](best_start& best) {
    model = model_of_best(data, options, best);
    if (rows == extent::whole) refuse_light_clusters(data, model);
    deliver_labels(best.last->labels, options, model);
  };
  if (chooses_k) {
    std::vector<k_scores> tried;
    best_start suggested = choose_k(data, options, std::ldexp(1.0, weight_shift), tried);
    finish(suggested);
    model.tried = std::move(tried);
  } else {
    run_starts(data, setup, [&](best_start& best) {
      if (must_separate && has_tiny_values(data)) {
        best.last.reset();  // the check labels the rows, and the plan has room for one set of labels
        refuse_underflowed_fit(data, best.state.centers);
      }
      finish(best);
    });
  }
  watch.check();
  model.scaling = source.scaling();
  model.iterate_seconds = time.seconds() - model.seed_seconds;
  return model;
}

kmeans_model fit_rows(const job& work, row_source& raw, const kmeans_options& options, extent rows) {
  kmeans_model model;
  with_source_places(raw, [&](job_shape& shape) {
    shape = shape_of_job(work, raw);
    model = with_normal_weights(work, raw, [&](row_source& weighted, int shift) {
      return with_fallback([&] { return fit_once(work, weighted, shape, options, shift, rows); });
    });
  });
  return model;
}

}  // namespace

kmeans_model fit(const job& work, row_source& raw, const kmeans_options& options) {
  return fit_rows(work, raw, options, extent::whole);
}

kmeans_model fit_subset(const job& work, row_source& raw, const kmeans_options& options) {
  return fit_rows(work, raw, options, extent::subset);
}

}  // namespace tessera
