#include "host/kmeans/refine.hpp"

#include <numeric>

#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/merging.hpp"

namespace tessera {
namespace {

constexpr int most_iterations = 10;
/// A new center starts this share of the way from an old one to one of its rows.
constexpr double split_offset = 1.0 / 32;

/// Stops after the first move that gains little, and does not label by it.
class hasty_rules final : public lloyd_rules {
 public:
  /// A gain is little beside `error`, or if that is 0 beside the error before the first move.
  hasty_rules(double little, double error) : little_(little), error_(error) {}

  bool update(clustering& state, const clustering::pass_report& pass) override {
    if (error_ == 0) error_ = state.error();
    state.move_centers();
    return ++updates_ < most_iterations &&
           (state.refill(pass.empty_clusters()) > 0 || state.gain() > little_ * error_);
  }
  bool settled(clustering&, const clustering::pass_report&) override { return false; }

 private:
  double little_;
  double error_;
  int updates_ = 0;
};

struct settled_centers {
  weighted_centers centers;
  double error = 0;
  std::vector<double> errors = {};     ///< of each cluster
  std::vector<index_t> far_rows = {};  ///< one of each cluster, drawn by its error
};

class breather {
 public:
  breather(sample_set& sample, int k, refinement_effort effort, kernels::random_stream random,
           const std::function<void()>& each_pass)
      : sample_(sample),
        data_(sample.data()),
        k_(k),
        deepest_(std::min({std::max(5, k / 8), k, sample.rows() - k})),
        notable_(0.003 * deepest_ / k),
        left_(effort),
        random_(random),
        each_pass_(each_pass) {}

  std::vector<double> improve(const std::vector<double>& seeds) {
    settled_centers now = settle(seeds, 0, true);
    std::vector<double> best = now.centers.values;
    double lowest = now.error;
    for (int depth = deepest_; left_.failures > 0 && left_.passes > 0 && lowest > 0;) {
      weighted_centers more = settle(split(now, depth), lowest, false).centers;
      merge_down(data_.work(), more, k_, data_.measure());
      now = settle(more.values, lowest, true);
      if (now.error > lowest * (1 - notable_)) {
        --left_.failures;
        depth = depth > 2 ? (depth + 1) / 2 : deepest_;
      }
      if (now.error < lowest) best = now.centers.values, lowest = now.error;
    }
    return best;
  }

 private:
  settled_centers settle(const std::vector<double>& start, double error, bool measures) {
    clustering state(data_, start, dtype::float64);
    hasty_rules rules(notable_, error);
    each_pass_();
    lloyd_report report =
        run_lloyd(state, rules, most_iterations, {}, [&](const lloyd_report&) { each_pass_(); });
    left_.passes -= report.iterations;
    settled_centers result{
        {data_.shape().columns, state.centers().download(), std::move(report.last_pass.weights)}};
    if (measures) measure(state, result);
    return result;
  }

  // Every rank has the whole sample, so sums in the order of its rows are reproducible.
  void measure(clustering& state, settled_centers& out) {
    const queue& on = data_.work().on;
    const kernels::random_stream random = random_.branch(left_.passes);
    out.errors.resize(k_);
    out.far_rows.resize(k_);
    std::vector<double> priorities(k_);
    state.for_each_distance([&](const batch_view& view, const double* on_device) {
      const std::vector<double> distances = on.download(on_device, view.rows.count);
      const std::vector<label_t> labels = on.download(view.labels, view.rows.count);
      for (int i = 0, row = static_cast<int>(view.rows.first); i < view.rows.count; ++i, ++row) {
        const double error = sample_.weight(row) * distances[i];
        out.errors[labels[i]] += error;
        if (const double priority = error / random.uniform(row); priority > priorities[labels[i]])
          priorities[labels[i]] = priority, out.far_rows[labels[i]] = row;
      }
    });
    out.error = std::accumulate(out.errors.begin(), out.errors.end(), 0.0);
  }

  std::vector<double> split(settled_centers& from, int count) {
    std::vector<int> worst(k_);
    std::iota(worst.begin(), worst.end(), 0);
    std::ranges::stable_sort(worst, std::greater(), [&](int cluster) { return from.errors[cluster]; });
    std::vector<index_t> rows(count);
    for (int i = 0; i < count; ++i) rows[i] = from.far_rows[worst[i]];

    weighted_centers added{from.centers.columns, data_.points(rows), {}};
    for (int i = 0; i < count; ++i) move_towards(added[i], from.centers[worst[i]], 1 - split_offset);
    added.values.insert(added.values.begin(), from.centers.values.begin(), from.centers.values.end());
    return std::move(added.values);
  }

  sample_set& sample_;
  dataset& data_;
  int k_;
  int deepest_;     ///< the most centers that a breath adds
  double notable_;  ///< a share of the error: a small part of that of the clusters that a breath touches
  refinement_effort left_;
  kernels::random_stream random_;
  const std::function<void()>& each_pass_;
};

}  // namespace

// Worth a dozen passes over all rows, or for small data a few hundredths of a second.
refinement_effort refinement_effort::of(const job_shape& shape, index_t sample_rows, int k, method way) {
  const double row_work = (k + 24.0) * (shape.columns + 8.0);
  const double rows =
      std::max(0x1p33 / row_work, (way == method::lloyd ? 12 : 0.5) * static_cast<double>(shape.rows));
  const double passes = std::min(rows / static_cast<double>(sample_rows), 1000.0);
  return {k == 1 || passes < 10 ? 0 : static_cast<int>(passes), shape.rows >= 4 * sample_rows ? 6 : 3};
}

std::vector<double> refine(sample_set& sample, std::vector<double> centers, refinement_effort effort,
                           kernels::random_stream random, const std::function<void()>& each_pass) {
  const auto k = static_cast<int>(centers.size() / kernels::pitch_of(sample.data().shape().columns));
  if (sample.rows() <= k) return centers;
  return breather(sample, k, effort, random, each_pass).improve(centers);
}

}  // namespace tessera
