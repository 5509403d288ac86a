#include "host/kmeans/starts.hpp"

#include "host/kmeans/fallback.hpp"
#include "host/kmeans/methods/bisecting.hpp"
#include "host/kmeans/methods/minibatch.hpp"
#include "host/runtime/stopwatch.hpp"

namespace tessera {
namespace {

/// The most iterations over all rows that a method ends with.
int full_iterations(const kmeans_options& options) {
  return options.method == method::minibatch ? 0 : options.max_iterations;
}

/// After bisecting they stop at once, unless a cluster was refilled or the error fell by a tenth.
double tolerance_of(const kmeans_options& options) {
  return options.method == method::bisecting ? 1 : options.tolerance;
}

}  // namespace

start_runner::start_runner(dataset& data, const kmeans_options& options, int k,
                           const std::vector<double>& given, progress_reporter& progress)
    : data_(data),
      options_(options),
      k_(k),
      given_(given),
      progress_(progress),
      seeder_(data, k, options, progress),
      checkpoints_(data, options, k, given) {}

workload start_runner::workload_for(const job_shape& shape, const kmeans_options& options, int k) {
  workload load{
      options.metric, k, clustering::bytes_for(shape, k, summing::coordinates),
      options.method == method::lloyd ? std::clamp(options.max_iterations, 1, INT32_MAX - 1) + 1 : 2};
  if (options.method == method::minibatch) load.other_bytes += minibatch_bytes(shape, options, k);
  if (options.method == method::bisecting)
    plan_bisecting(shape, k, load);
  else if (options.initial_centers.rows() == 0)
    seeder::plan_for(shape, options, k, load);
  return load;
}

void start_runner::run(const std::function<void(outcome&)>& then) {
  state_ = checkpoints_.restore();
  try {
    for (; state_.restart < options_.restarts; ++state_.restart) {
      progress_.begin_start(k_, state_.restart);
      errors_.assign(options_.record_errors ? state_.current.iterations : 0, std::nan(""));
      if (state_.current.centers.empty()) begin_start();
      iterate();
    }
    outcome_.best = state_.best;
    then(outcome_);
  } catch (const cancelled&) {
    checkpoints_.save(state_);
    throw;
  } catch (const wrong_labels&) {
    checkpoints_.discard();
    throw;
  }
}

void start_runner::begin_start() {
  const stopwatch seeding;
  std::vector<double> centers = !given_.empty() ? given_
                                : options_.method == method::bisecting
                                    ? bisect(data_, k_, options_, state_.restart, progress_)
                                    : seeder_.choose(state_.restart);
  if (given_.empty()) outcome_.seed_seconds += seeding.seconds();

  lloyd_report report;
  if (options_.method == method::minibatch)
    report = run_minibatch(data_, centers, options_, state_.restart, progress_, errors_);
  state_.current = {std::move(centers), report.iterations, report.converged};
  if (checkpoints_.due()) checkpoints_.save(state_);
}

void start_runner::iterate() {
  start_state& current = state_.current;
  const int iterations = full_iterations(options_);
  clustering clusters(data_, current.centers, center_type_for(data_.shape().type),
                      iterations > 0 ? summing::coordinates : summing::weights);
  double error = current.error;
  const auto remember = [&](const lloyd_report& report) {
    current = {clusters.centers().download(), report.iterations, report.converged, error};
  };
  standard_rules rules(tolerance_of(options_), error, options_.record_errors ? &errors_ : nullptr);
  lloyd_report report = run_lloyd(clusters, rules, iterations, {current.iterations, current.converged},
                                  [&](const lloyd_report& so_far) { after_iteration(so_far, remember); });

  clusters.spot_check();
  error = clusters.error();
  if (options_.record_errors) errors_.push_back(error);
  remember(report);

  outcome_.labelling.reset();
  if (error < state_.best.error) {
    state_.best = std::move(current);
    outcome_.labelling = std::move(report.last_pass);
    outcome_.errors = errors_;
  }
  current = {};
}

void start_runner::after_iteration(const lloyd_report& report,
                                   const std::function<void(const lloyd_report&)>& remember) {
  try {
    progress_.report({.at = kmeans_progress::stage::iterating,
                      .done = report.iterations,
                      .total = full_iterations(options_),
                      .moved = report.last_pass.moved,
                      .rechecked = report.last_pass.rechecked});
  } catch (const cancelled&) {
    remember(report);
    throw;
  }
  if (!checkpoints_.due()) return;
  remember(report);
  checkpoints_.save(state_);
}

}  // namespace tessera
