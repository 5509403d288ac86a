#include "host/kmeans/starts.hpp"

#include "host/kmeans/fallback.hpp"
#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/model/checkpoint.hpp"
#include "host/kmeans/model/fit_result.hpp"

namespace tessera {
namespace {

class start_runner {
 public:
  start_runner(dataset& data, const method_setup& setup)
      : data_(data),
        options_(setup.options),
        k_(setup.k),
        progress_(*data.work().progress),
        method_(info_of(options_.method).make(setup)),
        checkpoints_(data, options_, k_, setup.given) {}

  void run(const std::function<void(best_start&)>& then) {
    state_ = checkpoints_.restore();
    try {
      for (; state_.restart < options_.restarts; ++state_.restart) {
        best_.last.reset();  // the memory plan has room for one set of labels
        progress_.begin_start(k_, state_.restart);
        errors_.assign(options_.record_errors ? state_.current.iterations : 0, std::nan(""));
        if (state_.current.centers.empty()) begin();
        iterate();
      }
      best_.state = state_.best;
      then(best_);
    } catch (const cancelled&) {
      checkpoints_.save(state_);
      throw;
    } catch (const wrong_labels&) {
      checkpoints_.discard();
      throw;
    }
  }

 private:
  void begin() {
    method_start start = method_->start(data_, state_.restart);
    state_.current = std::move(start.state);
    errors_ = std::move(start.errors);
    best_.seed_seconds += start.seed_seconds;
    if (checkpoints_.due()) checkpoints_.save(state_);
  }

  void iterate() {
    start_state& current = state_.current;
    const stop_rule stop = method_->final_iterations();
    clustering clusters(data_, current.centers, center_type_for(data_.shape().type),
                        stop.max_iterations > 0 ? summing::coordinates : summing::weights);
    double error = current.error;
    const auto remember = [&](const lloyd_report& report) {
      current = {clusters.centers().download(), report.iterations, report.converged, error};
    };
    const auto after_iteration = [&](const lloyd_report& so_far) {
      try {
        progress_.report({.at = kmeans_progress::stage::iterating,
                          .done = so_far.iterations,
                          .total = stop.max_iterations,
                          .moved = so_far.last_pass.moved,
                          .rechecked = so_far.last_pass.rechecked});
      } catch (const cancelled&) {
        remember(so_far);
        throw;
      }
      if (!checkpoints_.due()) return;
      remember(so_far);
      checkpoints_.save(state_);
    };
    standard_rules rules(stop.tolerance, error, options_.record_errors ? &errors_ : nullptr);
    lloyd_report report = run_lloyd(clusters, rules, stop.max_iterations,
                                    {current.iterations, current.converged}, after_iteration);

    clusters.spot_check();
    error = clusters.error();
    if (options_.record_errors) errors_.push_back(error);
    remember(report);

    if (error < state_.best.error) {
      state_.best = std::move(current);
      best_.last = {std::move(clusters.labels()), std::move(report.last_pass)};
      best_.errors = errors_;
    }
    current = {};
  }

  dataset& data_;
  const kmeans_options& options_;
  int k_;
  progress_reporter& progress_;
  std::unique_ptr<kmeans_method> method_;
  checkpointer checkpoints_;
  /// A run could be resumed from this at all times, though it may lag behind the loop.
  fit_state state_;
  std::vector<double> errors_;
  best_start best_;
};

}  // namespace

workload plan_starts(const job& work, const job_shape& shape, const method_setup& setup) {
  workload load{.metric = setup.options.metric,
                .k = setup.k,
                .other_bytes = clustering::bytes_for(shape, setup.k, summing::coordinates),
                .most_passes = 2};
  info_of(setup.options.method).make(setup)->plan(shape, load);
  return assigner::plan(work, shape, load);
}

void run_starts(dataset& data, const method_setup& setup, const std::function<void(best_start&)>& then) {
  start_runner(data, setup).run(then);
}

kmeans_model model_of_best(dataset& data, const kmeans_options& options, best_start& best) {
  const dtype type = center_type_for(data.shape().type);
  if (!best.last) {
    clustering clusters(data, best.state.centers, type, summing::weights);
    clustering::pass_report pass = clusters.assign();
    clusters.spot_check();
    best.last = {std::move(clusters.labels()), std::move(pass)};
  }
  kmeans_model model = model_of(data, best.state, std::move(best.last->pass), type);
  model.seed_seconds = best.seed_seconds;
  model.errors = std::move(best.errors);
  if (options.record_errors && model.errors.empty()) {  // the start had ended before a resume
    model.errors.assign(model.iterations, std::nan(""));
    model.errors.push_back(best.state.error);
  }
  for (double& error : model.errors) error *= reported_unit(options.metric);
  return model;
}

}  // namespace tessera
