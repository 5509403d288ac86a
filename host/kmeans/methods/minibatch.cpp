// Mini-batch k-means (Sculley, 2010): the one loop, with other rows in each iteration. A center is the mean
// of all the rows that it has been given, in which older batches decay, and decay more slowly as the run goes
// on.
#include <numeric>

#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/methods/minibatch_sampler.hpp"
#include "host/kmeans/seeding/merge.hpp"
#include "host/kmeans/seeding/sampling.hpp"
#include "host/kmeans/seeding/seeding.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

/// How far the starting centers are trusted. The values come from trials on images and photo patches.
struct prior {
  double rows;        ///< that a center starts with
  double split_gain;  ///< the fraction of a cluster's error that a second center in it is expected to remove

  static prior of(const kmeans_options& options) {
    if (options.initial_centers.rows() > 0) return {0, 1.0 / 3};
    return options.init == seeding::random ? prior{1, 1.0 / 3} : prior{16, 1.0 / 16};
  }
};

class schedule {
 public:
  schedule(index_t all_rows, const kmeans_options& options, int k)
      : k_(k), rows_(static_cast<double>(all_rows)) {
    // A smaller batch would not repay the work that an update does for each center.
    const double smallest = std::min(std::max(2.0 * k, 1024.0), rows_);
    const double drawn = options.passes > 0
                             ? options.passes * rows_
                             : std::min(std::max(2.5 * rows_, 20 * smallest), 4096.0 * std::max(k, 8));
    batch_rows_ = std::clamp(drawn / 250, smallest, std::min(std::max(16.0 * k, 16384.0), rows_));
    const double needed = std::ceil(drawn / batch_rows_);
    complete_ = needed <= options.max_iterations;
    steps_ = complete_ ? static_cast<int>(needed) : options.max_iterations;
    if (complete_) batch_rows_ = std::min(drawn / needed, batch_rows_);
  }

  int steps() const { return steps_; }
  /// Whether `max_iterations` allows for all the steps.
  bool complete() const { return complete_; }
  /// This is a mean, since batches differ a little.
  double batch_rows() const { return batch_rows_; }
  double rate() const { return batch_rows_ / rows_; }

  /// The fraction of a center's past that an update forgets. A center always remembers some dozens of rows,
  /// since noise would lose a small cluster its rows.
  double decay(int step) const {
    if (batch_rows_ == rows_) return 1;
    const double left = 1 - static_cast<double>(step) / steps_;
    return std::min({1.0, 20.0 / steps_, batch_rows_ / k_ / 32}) * (0.1 + 0.9 * left * left * (3 - 2 * left));
  }

  /// A search for partners costs as much as labelling a dozen rows for each center. The last quarter of the
  /// run lets revived centers settle.
  bool revives_after(int step) const {
    const int revivals = static_cast<int>(std::clamp(batch_rows_ * steps_ / (40.0 * k_), 1.0, 8.0));
    const int interval = std::max(steps_ / 4 * 3 / (revivals + 1), 3);
    return step % interval == 0 && step / interval <= revivals && step <= steps_ / 4 * 3;
  }

 private:
  int k_;
  double rows_;
  double batch_rows_;
  int steps_;
  bool complete_;
};

class minibatch_rules final : public lloyd_rules {
 public:
  minibatch_rules(dataset& whole, const schedule& plan, const kmeans_options& options, int k, int restart,
                  std::vector<double>& errors)
      : whole_(whole),
        plan_(plan),
        prior_(prior::of(options)),
        sampler_(whole, plan.steps(), plan_.rate(),
                 stream_for(options.seed, draws::minibatch).branch(restart)),
        masses_(k),
        spreads_(k),
        errors_(options.record_errors ? &errors : nullptr) {}

  void load_batch(clustering& state) {
    batch_.reset();
    const row_batch rows = sampler_.take(step_);
    job_shape shape = whole_.shape();
    shape.own_rows = rows.points.rows();
    source_.emplace(rows.points, std::span(rows.weights, shape.weighted ? shape.own_rows : 0));
    const workload load{.metric = whole_.metric(), .k = state.k(), .most_passes = 1, .planned_for = true};
    state.switch_to(batch_.emplace(whole_.work(), *source_, shape, load));
  }

  bool update(clustering& state, const clustering::pass_report& pass) override {
    if (errors_ != nullptr) errors_->push_back(state.error() * sampler_.scale());
    const double kept = 1 - plan_.decay(step_);
    if (step_ == 0) {
      row_weight_ = std::accumulate(pass.weights.begin(), pass.weights.end(), 0.0) / plan_.batch_rows();
      std::ranges::fill(masses_, prior_.rows * row_weight_);
    }
    std::vector<double> keep_fractions(state.k());
    for (int cluster = 0; cluster < state.k(); ++cluster) {
      const double past = kept * masses_[cluster];
      masses_[cluster] = past + pass.weights[cluster];
      if (past > 0) keep_fractions[cluster] = past / masses_[cluster];
    }
    state.move_centers(keep_fractions);
    if (++step_ == plan_.steps()) return false;

    note_spreads(state.gains(), keep_fractions, pass);
    if (plan_.revives_after(step_)) revive(state);
    load_batch(state);
    return true;
  }

  bool settled(clustering&, const clustering::pass_report&) override { return false; }

 private:
  // The squared distance from a center to the mean of n of its rows is about 1 / n of a single row's. So the
  // moves tell how wide the clusters are, for nothing.
  void note_spreads(const std::vector<double>& gains, const std::vector<double>& keep_fractions,
                    const clustering::pass_report& pass) {
    for (std::size_t cluster = 0; cluster < keep_fractions.size(); ++cluster) {
      const double pace = 1 - keep_fractions[cluster];
      if (pass.weights[cluster] == 0 || pace < 0x1p-20) continue;
      const double seen =
          gains[cluster] / (pace * pace) / pass.weights[cluster] * static_cast<double>(pass.sizes[cluster]);
      spreads_[cluster] += pace * (seen - spreads_[cluster]);
    }
  }

  /// Moves starved centers, which would hardly be missed, into the clusters with the largest error.
  void revive(clustering& state) {
    const int k = state.k();
    const double mean_mass = std::accumulate(masses_.begin(), masses_.end(), 0.0) / k;
    const auto starved = [&](double mass) { return mass < 0.6 * mean_mass; };
    if (std::ranges::none_of(masses_, starved)) return;

    weighted_centers centers{state.centers().download(), masses_};
    // A seed has rows, though the batches may have missed them.
    if (prior_.rows > 0)
      for (double& weight : centers.weights) weight = std::max(weight, row_weight_);
    std::vector<index_t> victims;
    std::vector<int> donors;
    for (int cluster = 0; cluster < k; ++cluster)
      if (starved(masses_[cluster]))
        victims.push_back(cluster);
      else
        donors.push_back(cluster);
    std::vector<kernels::merge_partner> partners(k);
    for (auto victim = victims.begin();
         const kernels::merge_partner& found : cheapest_partners(whole_.work(), centers, victims))
      partners[*victim++] = found;
    const auto error_of = [&](int cluster) { return masses_[cluster] * spreads_[cluster]; };
    std::ranges::stable_sort(victims, {}, [&](index_t cluster) { return partners[cluster].cost; });
    std::ranges::stable_sort(donors, std::greater(), error_of);

    std::vector<bool> absorbs_one(k);
    auto donor = donors.begin();
    for (const index_t victim : victims) {
      if (donor == donors.end() || partners[victim].cost >= error_of(*donor) * prior_.split_gain) break;
      if (absorbs_one[victim]) continue;
      absorbs_one[partners[victim].center] = true;
      move_towards(centers[victim], centers[*donor], 1 - 0x1p-10);
      spreads_[victim] = spreads_[*donor];
      masses_[victim] = masses_[*donor] /= 8;  // so that the two part quickly
      ++donor;
    }
    state.centers().set(0, std::move(centers.centers));
  }

  dataset& whole_;
  schedule plan_;
  prior prior_;
  minibatch_sampler sampler_;
  std::optional<memory_source> source_;
  std::optional<dataset> batch_;
  int step_ = 0;
  double row_weight_ = 0;
  std::vector<double> masses_;
  std::vector<double> spreads_;  ///< the mean squared distance of each cluster's rows
  std::vector<double>* errors_;
};

class minibatch_method final : public kmeans_method {
 public:
  explicit minibatch_method(const method_setup& setup)
      : options_(setup.options), k_(setup.k), seeder_(setup, /*thorough=*/false) {}

  void plan(const job_shape& shape, workload& load) const override {
    const schedule steps(shape.rows, options_, k_);
    const double own_rows = steps.rate() * static_cast<double>(shape.own_rows);
    load.other_bytes +=
        static_cast<index_t>(own_rows * 1.5) * (shape.row_bytes() + 2 * index_t{shape.columns} + 128) +
        static_cast<index_t>(own_rows * steps.steps() * sizeof(int));
    seeder_.plan(shape, load);
  }

  method_start start(dataset& data, int restart) override {
    method_start result = seeder_.start(data, restart);
    const traced phase("mini-batch");
    const schedule plan(data.shape().rows, options_, k_);
    if (plan.steps() == 0) return result;
    minibatch_rules rules(data, plan, options_, k_, restart, result.errors);
    clustering state(data, result.state.centers, center_type_for(data.shape().type));
    rules.load_batch(state);
    run_lloyd(state, rules, plan.steps(), {}, [&](const lloyd_report& so_far) {
      data.work().progress->report({.at = kmeans_progress::stage::iterating,
                                    .done = so_far.iterations,
                                    .total = plan.steps(),
                                    .rechecked = so_far.last_pass.rechecked});
    });
    result.state = {state.centers().download(), plan.steps(), plan.complete()};
    return result;
  }

  stop_rule final_iterations() const override { return {0, options_.tolerance}; }

 private:
  const kmeans_options& options_;
  int k_;
  seeder seeder_;
};

}  // namespace

std::unique_ptr<kmeans_method> make_minibatch(const method_setup& setup) {
  return std::make_unique<minibatch_method>(setup);
}

}  // namespace tessera
