// A model takes in rows that arrive later. Each center becomes the mean of all the rows that it was ever
// given. Where the new rows fit much worse than the last did, some of them become centers first, and the
// cheapest merges bring the number back to k; so rows may arrive in any order.
#include <numeric>

#include <fmt/core.h>
#include <tessera/error.hpp>

#include "host/kmeans/checks.hpp"
#include "host/kmeans/fit.hpp"
#include "host/kmeans/merging.hpp"
#include "host/kmeans/outcome.hpp"
#include "host/kmeans/sampling.hpp"
#include "host/kmeans/scaling.hpp"
#include "host/runtime/stopwatch.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

template <class T>
double total(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

void check_model(const kmeans_model& model, index_t columns) {
  check_centers("centers", model.centers, columns);
  if (std::ssize(model.weights) != model.centers.rows() ||
      std::ranges::any_of(model.weights, [](double weight) { return !std::isfinite(weight) || weight < 0; }))
    throw input_error(fmt::format("model: it needs a finite weight, not below 0, for each of its {} centers",
                                  model.centers.rows()));
}

/// One for each center that has no rows yet, and one for each eighth of a cluster's error by which the new
/// rows exceed their due.
int centers_worth_adding(const kmeans_model& model, clustering& state, const clustering::pass_report& pass) {
  if (kernels::formula_of(model.metric) != kernels::formula::squares) return 0;
  const double due =
      model.inertia / reported_unit(model.metric) / std::max(total(model.sizes), 1.0) * total(pass.sizes);
  const double excess = state.error() - due;
  const double cluster_error = due * (total(model.weights) / total(pass.weights) + 1) / state.k();
  const double wanted = static_cast<double>(std::ranges::count(model.weights, 0)) +
                        (excess > 0 ? 8 * excess / cluster_error : 0);
  return static_cast<int>(std::min<double>(wanted, state.k()));
}

void absorb(clustering& state, const clustering::pass_report& pass, weighted_centers& centers) {
  centers.weights.resize(state.k());
  std::vector<double> lags(state.k());
  for (int cluster = 0; cluster < state.k(); ++cluster)
    if (const double past =
            std::exchange(centers.weights[cluster], centers.weights[cluster] + pass.weights[cluster]);
        past > 0)
      lags[cluster] = past / centers.weights[cluster];
  state.move_centers(lags);
  centers.values = state.centers().download();
}

}  // namespace

kmeans_model fit_further(const job& work, row_source& raw, const kmeans_model& model,
                         const kmeans_options& options) {
  const traced phase("partial fit");
  const stopwatch time;
  scaled_source source(work, raw, model.scaling);
  const job_shape shape = agree_on_shape(work, source);
  check_model(model, shape.columns);
  agree_on_centers(work, model.centers, model.metric);
  if (shape.rows == 0) throw input_error("points: there are 0 rows");
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.own_rows);

  const auto k = static_cast<int>(model.centers.rows());
  const dtype type = model.centers.type() == dtype::float32 ? center_type_for(shape.type) : dtype::float64;
  weighted_centers centers{
      shape.columns, checked_centers(work.on, "centers", model.centers, type, model.metric), model.weights};
  dataset data(work, source, shape,
               {model.metric, 2 * k, clustering::bytes_for(shape, 2 * k, summing::coordinates), 2});
  data.survey_all();

  std::optional<clustering> state(std::in_place, data, centers.values, type);
  clustering::pass_report pass = state->assign();
  if (const int wanted = centers_worth_adding(model, *state, pass); wanted > 0) {
    const std::vector<double> more =
        far_points(*state, stream_for(options.seed, draws::partial_fit).branch(model.iterations), wanted, k);
    centers.values.insert(centers.values.end(), more.begin(), more.end());
    pass = state.emplace(data, centers.values, type).assign();
  }
  absorb(*state, pass, centers);
  merge_down(work, centers, k, model.metric);

  pass = state.emplace(data, centers.values, type, summing::weights).assign();
  kmeans_model next =
      model_of(data, {state->centers().download(), model.iterations + 1, false, state->error()},
               std::move(pass), type);
  next.weights = std::move(centers.weights);
  next.scaling = model.scaling;
  deliver_labels(data, options, next);
  next.iterate_seconds = time.seconds();
  return next;
}

}  // namespace tessera
