// A model takes in rows that arrive later. Each center becomes the mean of all the rows that it was ever
// given. Where the new rows fit much worse than the last did, or crowd into few clusters, some of them become
// centers first, and the cheapest merges bring the number back to k. So sorted rows do little harm.
#include <numeric>

#include <tessera/error.hpp>

#include "host/kmeans/checks/consistency.hpp"
#include "host/kmeans/checks/light_weights.hpp"
#include "host/kmeans/fallback.hpp"
#include "host/kmeans/fit.hpp"
#include "host/kmeans/model/fit_result.hpp"
#include "host/kmeans/seeding/merge.hpp"
#include "host/kmeans/seeding/sampling.hpp"
#include "host/points/change_watch.hpp"
#include "host/points/refusals.hpp"
#include "host/points/standardize.hpp"
#include "host/runtime/format.hpp"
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
    refuse(
        {.argument = "model"},
        formatted("it needs a finite weight, not below 0, for each of its {} centers", model.centers.rows()));
}

/// The new rows' error exceeds what as many of the last rows had. Returns 8 * excess / (a cluster's error).
double centers_for_misfit(const kmeans_model& model, clustering& state, const clustering::pass_report& pass) {
  const double due =
      model.inertia / reported_unit(model.metric) / std::max(total(model.sizes), 1.0) * total(pass.sizes);
  const double excess = state.error() - due;
  const double cluster_error = due * (total(model.weights) / total(pass.weights) + 1) / state.k();
  return excess > 0 ? 8 * excess / cluster_error : 0;
}

/// Rows that drift reach few of the clusters, and get their share of the centers.
double centers_for_drift(const kmeans_model& model, const clustering::pass_report& pass) {
  const auto k = static_cast<double>(pass.sizes.size());
  const double rows = total(pass.sizes);
  const double reached = k - static_cast<double>(std::ranges::count(pass.sizes, 0));
  // A merge compares every two centers, so small calls on many centers take turns at it.
  const bool affordable = k * k * static_cast<double>(model.centers.columns()) <= 0x1p20 ||
                          model.iterations % static_cast<int>(std::ceil(k / rows)) == 0;
  if (2 * reached > std::min(k, rows) + 1 || !affordable) return 0;
  return 1 + k * total(pass.weights) / (total(model.weights) + total(pass.weights));
}

int centers_worth_adding(const kmeans_model& model, clustering& state, const clustering::pass_report& pass) {
  if (kernels::formula_of(model.metric) != kernels::formula::squares || state.k() == 1) return 0;
  const auto unused = static_cast<double>(std::ranges::count(model.weights, 0));
  return static_cast<int>(std::min<double>(
      unused + centers_for_misfit(model, state, pass) + centers_for_drift(model, pass), state.k()));
}

void absorb(clustering& state, const clustering::pass_report& pass, weighted_centers& centers) {
  centers.weights.resize(state.k());
  std::vector<double> keep_fractions(state.k());
  for (int cluster = 0; cluster < state.k(); ++cluster)
    if (const double past =
            std::exchange(centers.weights[cluster], centers.weights[cluster] + pass.weights[cluster]);
        past > 0)
      keep_fractions[cluster] = past / centers.weights[cluster];
  state.move_centers(keep_fractions);
  centers.centers = state.centers().download();
}

/// The sizes and the inertia stay too, since the next call judges its rows by them.
kmeans_model with_new_labels(kmeans_model model, clustering& state, const kmeans_options& options) {
  state.spot_check();
  model.labels.clear();
  deliver_labels(state.labels(), options, model);
  return model;
}

kmeans_model fit_further_once(const job& work, row_source& raw, const kmeans_model& model,
                              const kmeans_options& options, bool may_shift) {
  const traced phase("partial fit");
  const stopwatch time;
  scaled_source source(work, raw, model.scaling);
  job_shape shape = shape_of_job(work, source);
  shape.standardized = !model.scaling.means.empty();
  check_model(model, shape.columns);
  require_same_model(work, model);
  if (shape.rows == 0) refuse({errc::no_rows, "points"}, "there are 0 rows");
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.own_rows);

  const change_watch watch(work, raw);
  const auto k = static_cast<int>(model.centers.rows());
  constexpr dtype type = dtype::float64;  // in float32, the mean of many rows would stop moving
  weighted_centers centers{checked_centers(work.queue, "centers", model.centers, type, model.metric),
                           model.weights};
  dataset data(
      work, source, shape,
      assigner::plan(work, shape,
                     {model.metric, 2 * k, clustering::bytes_for(shape, 2 * k, summing::coordinates), 2}));
  data.validate_all();
  if (may_shift && !data.weightless()) require_normal_weights(data, std::ranges::max(model.weights));

  std::optional<clustering> state(std::in_place, data, centers.centers, type);
  clustering::pass_report pass = state->assign();
  if (data.weightless()) return with_new_labels(model, *state, options);
  if (const int wanted = centers_worth_adding(model, *state, pass); wanted > 0) {
    const center_matrix more =
        far_points(*state, stream_for(options.seed, draws::partial_fit).branch(model.iterations), wanted, k);
    centers.centers.append(more);
    pass = state.emplace(data, centers.centers, type).assign();
  }
  absorb(*state, pass, centers);
  merge_down(work, centers, k, model.metric);

  pass = state.emplace(data, centers.centers, type, summing::weights).assign();
  state->spot_check();
  kmeans_model next =
      model_of(data, {state->centers().download(), model.iterations + 1, false, state->error()},
               std::move(pass), type);
  next.weights = std::move(centers.weights);
  next.scaling = model.scaling;
  watch.check();
  deliver_labels(state->labels(), options, next);
  next.iterate_seconds = time.seconds();
  return next;
}

}  // namespace

kmeans_model fit_further(const job& work, row_source& raw, const kmeans_model& model,
                         const kmeans_options& options) {
  return with_normal_weights(work, raw, [&](row_source& rows, int shift) {
    std::optional<kmeans_model> shifted;
    if (shift != 0) shift_weights(shifted.emplace(model), shift);
    return with_fallback(
        [&] { return fit_further_once(work, rows, shifted ? *shifted : model, options, !shifted); });
  });
}

}  // namespace tessera
