#include "host/kmeans/fit.hpp"

#include <chrono>

#include "host/kmeans/checkpoint.hpp"
#include "host/kmeans/checks.hpp"
#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/seeding.hpp"

namespace tessera {
namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

workload workload_of(const job_shape& shape, const kmeans_options& options, int k, bool seeds) {
  const index_t loop = clustering::bytes_for(shape, k, summing::coordinates);
  const int passes = std::clamp(options.max_iterations, 1, INT32_MAX - 1) + 1;
  if (!seeds) return {options.metric, k, loop, passes};
  return {options.metric, seeder::most_centers(shape, options.init, k),
          loop + seeder::bytes_for(shape, options.init, k), passes};
}

/// All the starts of one call.
class fitter {
 public:
  fitter(const job& work, row_source& source, const job_shape& shape, const kmeans_options& options, int k)
      : options_(options),
        center_type_(center_type_for(shape.type)),
        given_(checked_centers(work.on, "initial centers", options.initial_centers, center_type_,
                               options.metric)),
        data_(work, source, shape, workload_of(shape, options, k, given_.empty())),
        progress_(options, k),
        seeder_(data_, k, options, progress_),
        checkpoints_(data_, options, k, given_) {
    data_.between_batches = [this] { progress_.remind(); };
  }

  kmeans_model run() {
    data_.survey_all(!options_.checkpoint.path.empty());
    state_ = checkpoints_.restore();
    try {
      for (; state_.restart < options_.restarts; ++state_.restart) run_start();
      return finish();
    } catch (const cancelled&) {
      checkpoints_.save(state_);
      throw;
    }
  }

 private:
  // `state_` is at all times one that a run could be resumed from, though it may lag behind the loop.
  void run_start() {
    start_state& current = state_.current;
    progress_.begin_restart(state_.restart);
    if (current.centers.empty()) {
      const auto start = std::chrono::steady_clock::now();
      current.centers = given_.empty() ? seeder_.choose(state_.restart) : given_;
      if (given_.empty()) seed_seconds_ += seconds_since(start);
      if (checkpoints_.due()) checkpoints_.save(state_);
    }

    clustering clusters(data_, current.centers, center_type_);
    double error = current.error;
    const auto remember = [&](const lloyd_report& report) {
      current = {clusters.centers().download(), report.iterations, report.converged, error};
    };
    standard_rules rules(options_.tolerance, error);
    lloyd_report report =
        run_lloyd(clusters, rules, options_.max_iterations, {current.iterations, current.converged},
                  [&](const lloyd_report& so_far) { after_iteration(so_far, remember); });
    error = clusters.error();
    remember(report);

    best_sizes_.clear();
    if (error < state_.best.error) {
      state_.best = std::move(current);
      best_sizes_ = std::move(report.last_pass.sizes);
    }
    current = {};
  }

  void after_iteration(const lloyd_report& report, const std::function<void(const lloyd_report&)>& remember) {
    try {
      progress_.report({.at = kmeans_progress::stage::iterating,
                        .done = report.iterations,
                        .total = options_.max_iterations,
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

  kmeans_model finish() {
    const start_state& best = state_.best;
    if (best_sizes_.empty())  // a later start has overwritten its labels
      best_sizes_ = clustering(data_, best.centers, center_type_, summing::weights).assign().sizes;
    kmeans_model model{.centers = unpadded(best.centers, data_.shape().columns, center_type_),
                       .sizes = std::move(best_sizes_),
                       .inertia = best.error * reported_unit(options_.metric),
                       .iterations = best.iterations,
                       .converged = best.converged,
                       .metric = options_.metric,
                       .device = data_.work().on.where(),
                       .seed_seconds = seed_seconds_};
    if (options_.labels_out.empty() && !options_.on_labels) model.labels.resize(data_.shape().own_rows);
    deliver_labels(options_.labels_out.empty() ? model.labels : options_.labels_out);
    return model;
  }

  void deliver_labels(std::span<label_t> out) {
    const queue& on = data_.work().on;
    data_.for_each({.old_labels = true}, [&](const batch_view& view) {
      const kernels::point_rows& rows = view.rows;
      if (!out.empty())
        on.copy(&out[rows.first - data_.shape().first_row], view.labels, rows.count * sizeof(label_t));
      if (options_.on_labels) options_.on_labels(rows.first, on.download(view.labels, rows.count));
    });
    on.wait();
  }

  const kmeans_options& options_;
  dtype center_type_;
  std::vector<double> given_;
  dataset data_;
  progress_reporter progress_;
  seeder seeder_;
  checkpointer checkpoints_;
  fit_state state_;
  std::vector<index_t> best_sizes_;  ///< empty unless the dataset's labels are the best start's
  double seed_seconds_ = 0;
};

}  // namespace

kmeans_model fit(const job& work, row_source& source, const kmeans_options& options) {
  const auto start = std::chrono::steady_clock::now();
  const job_shape shape = agree_on_shape(work, source);
  const int k = check_options(options, shape.rows, shape.columns);
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.own_rows);
  kmeans_model model = fitter(work, source, shape, options, k).run();
  model.iterate_seconds = seconds_since(start) - model.seed_seconds;
  return model;
}

}  // namespace tessera
