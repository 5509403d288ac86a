#include "host/kmeans/seeding/refine.hpp"

#include <numeric>

#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/seeding/merge.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

constexpr int most_iterations = 10;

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

/// What the rows say of one cluster.
struct cluster_facts {
  double error = 0;
  kernels::far_row typical;   ///< drawn by its share of the error
  kernels::far_row outlying;  ///< one of the farthest
};

struct settled_centers {
  weighted_centers centers;
  std::vector<cluster_facts> facts = {};
  double error = 0;
};

/// A breath adds a center to each of the clusters with the largest error, part of the way to one of its rows.
struct breath {
  int depth;
  kernels::far_row cluster_facts::* towards;
  double share_of_way;
};

class breather {
 public:
  breather(sample_set& sample, int k, refinement_effort effort, kernels::random_stream random,
           const std::function<void()>& each_pass)
      : sample_(sample), data_(sample.data()), k_(k), left_(effort), random_(random), each_pass_(each_pass) {}

  std::vector<double> improve(const std::vector<double>& seeds) {
    // A small cluster inside a large one adds little to its error, so one kind of breath probes the fringe
    // of every cluster. The other halves the few worst.
    const int deepest = std::min(k_, sample_.rows() - k_);
    const breath kinds[] = {{deepest, &cluster_facts::outlying, 0.2},
                            {std::min(halved_clusters(), deepest), &cluster_facts::typical, 1.0 / 32}};

    settled_centers now = settle(seeds, 0);
    std::vector<double> best = now.centers.values;
    double lowest = now.error;
    for (int failures = 0; failures < left_.failures && left_.passes > 0 && lowest > 0;) {
      weighted_centers more = settle(split(now, kinds[failures % 2]), lowest).centers;
      merge_down(data_.work(), more, k_, data_.measure(), each_pass_);
      now = settle(more.values, lowest);
      if (now.error > lowest * (1 - notable_share())) ++failures;
      if (now.error < lowest) best = now.centers.values, lowest = now.error;
    }
    return best;
  }

 private:
  int halved_clusters() const { return std::clamp(k_ / 8, std::min(5, k_), k_); }

  /// Of the error: a small part of that of the clusters that a breath halves.
  double notable_share() const { return 0.003 * halved_clusters() / k_; }

  /// Facts are gathered only for k centers.
  settled_centers settle(const std::vector<double>& start, double error) {
    clustering state(data_, start, dtype::float64);
    hasty_rules rules(notable_share(), error);
    each_pass_();
    lloyd_report report =
        run_lloyd(state, rules, most_iterations, {}, [&](const lloyd_report&) { each_pass_(); });
    left_.passes -= static_cast<int>(index_t{report.iterations} * state.k() / k_);
    settled_centers result{
        {data_.shape().columns, state.centers().download(), std::move(report.last_pass.weights)}};
    if (state.k() == k_) result.facts = facts_of(state);
    for (const cluster_facts& cluster : result.facts) result.error += cluster.error;
    return result;
  }

  // Every rank has the whole sample, so sums in the order of its rows are reproducible.
  std::vector<cluster_facts> facts_of(clustering& state) {
    const queue& on = data_.work().queue;
    const kernels::random_stream random = random_.branch(left_.passes);
    std::vector<cluster_facts> facts(k_, {0, {0, 0}, {0, 0}});
    state.for_each_distance([&](const batch_view& view, const double* on_device) {
      const std::vector<double> distances = on.download(on_device, view.rows.count);
      const std::vector<label_t> labels = on.download(view.labels, view.rows.count);
      for (int i = 0, row = static_cast<int>(view.rows.first); i < view.rows.count; ++i, ++row) {
        cluster_facts& cluster = facts[labels[i]];
        const double error = sample_.weight(row) * distances[i];
        const double draw = random.uniform(row);
        cluster.error += error;
        if (error > cluster.typical.distance * draw) cluster.typical = {error / draw, row};
        if (const double reach = distances[i] * (1 + draw / 4); reach > cluster.outlying.distance)
          cluster.outlying = {reach, row};
      }
    });
    return facts;
  }

  std::vector<double> split(settled_centers& from, const breath& kind) {
    std::vector<int> worst(k_);
    std::ranges::iota(worst, 0);
    std::ranges::stable_sort(worst, std::greater(), [&](int cluster) { return from.facts[cluster].error; });
    std::vector<index_t> rows(kind.depth);
    for (int i = 0; i < kind.depth; ++i) rows[i] = (from.facts[worst[i]].*kind.towards).row;

    weighted_centers added{from.centers.columns, data_.points(rows), {}};
    for (int i = 0; i < kind.depth; ++i)
      move_towards(added[i], from.centers[worst[i]], 1 - kind.share_of_way);
    added.values.insert(added.values.begin(), from.centers.values.begin(), from.centers.values.end());
    return std::move(added.values);
  }

  sample_set& sample_;
  dataset& data_;
  int k_;
  refinement_effort left_;
  kernels::random_stream random_;
  const std::function<void()>& each_pass_;
};

}  // namespace

refinement_effort refinement_effort::of(const job_shape& shape, index_t sample_rows, int k, method way) {
  // Worth sixteen passes over all rows, or for small data a few hundredths of a second.
  const double row_work = (k + 24.0) * (shape.columns + 8.0);
  const double rows =
      std::max(0x1p33 / row_work, (way == method::lloyd ? 16 : 0.5) * static_cast<double>(shape.rows));
  const double passes = std::min(rows / static_cast<double>(sample_rows), 1000.0);
  // More tries cost little where the sample is a small part of the data, or tiny.
  const index_t failures = shape.rows >= 4 * sample_rows ? 4 : std::clamp<index_t>(1500 / sample_rows, 2, 12);
  return {k == 1 || passes < 12 ? 0 : static_cast<int>(passes), static_cast<int>(failures)};
}

std::vector<double> refine(sample_set& sample, std::vector<double> centers, refinement_effort effort,
                           kernels::random_stream random, const std::function<void()>& each_pass) {
  const traced phase("refine");
  const auto k = static_cast<int>(centers.size() / kernels::pitch_of(sample.data().shape().columns));
  if (sample.rows() <= k) return centers;
  return breather(sample, k, effort, random, each_pass).improve(centers);
}

}  // namespace tessera
