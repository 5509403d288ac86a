#include "host/kmeans/seeding/refine.hpp"

#include <numeric>

#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/seeding/merge.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

constexpr int most_iterations = 10;

/// Stops after the first move that gains little, and does not label by it.
class early_stop_rules final : public lloyd_rules {
 public:
  /// A gain is little beside `error`, or if that is 0 beside the error before the first move.
  early_stop_rules(double little, double error) : little_(little), error_(error) {}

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

struct cluster_stats {
  double error = 0;
  kernels::far_row typical;   ///< drawn by its share of the error
  kernels::far_row outlying;  ///< one of the farthest
};

struct settled_centers {
  weighted_centers clusters;
  std::vector<cluster_stats> stats = {};
  double error = 0;
};

/// A breath adds a center to each of the clusters with the largest error, part of the way to one of its rows.
struct breath {
  int depth;
  kernels::far_row cluster_stats::* towards;
  double fraction;
};

class breather {
 public:
  breather(sample_set& sample, int k, refinement_effort effort, kernels::random_stream random)
      : sample_(sample), data_(sample.data()), k_(k), left_(effort), random_(random) {}

  center_matrix improve(const center_matrix& seeds) {
    // A small cluster inside a large one adds little to its error, so one kind of breath probes the fringe
    // of every cluster. The other halves the few worst.
    const int deepest = std::min(k_, sample_.rows() - k_);
    const breath kinds[] = {{deepest, &cluster_stats::outlying, 0.2},
                            {std::min(halved_clusters(), deepest), &cluster_stats::typical, 1.0 / 32}};

    settled_centers now = settle(seeds, 0);
    center_matrix best = now.clusters.centers;
    double lowest = now.error;
    for (int failures = 0; failures < left_.failures && left_.passes > 0 && lowest > 0;) {
      weighted_centers more = settle(split(now, kinds[failures % 2]), lowest).clusters;
      merge_down(data_.work(), more, k_, data_.metric());
      now = settle(more.centers, lowest);
      if (now.error > lowest * (1 - notable_fraction())) ++failures;
      if (now.error < lowest) best = now.clusters.centers, lowest = now.error;
    }
    return best;
  }

 private:
  int halved_clusters() const { return std::clamp(k_ / 8, std::min(5, k_), k_); }

  /// A gain counts if it is this fraction of the error: a small part of that of the clusters that a breath
  /// halves.
  double notable_fraction() const { return 0.003 * halved_clusters() / k_; }

  /// Statistics are gathered only for k centers.
  settled_centers settle(const center_matrix& start, double error) {
    clustering state(data_, start, dtype::float64);
    progress_reporter& progress = *data_.work().progress;
    early_stop_rules rules(notable_fraction(), error);
    progress.poll();
    lloyd_report report =
        run_lloyd(state, rules, most_iterations, {}, [&](const lloyd_report&) { progress.poll(); });
    left_.passes -= static_cast<int>(index_t{report.iterations} * state.k() / k_);
    settled_centers result{{state.centers().download(), std::move(report.last_pass.weights)}};
    if (state.k() == k_) result.stats = stats_of(state);
    for (const cluster_stats& cluster : result.stats) result.error += cluster.error;
    return result;
  }

  // Every rank has the whole sample, so sums in the order of its rows are reproducible.
  std::vector<cluster_stats> stats_of(clustering& state) {
    const queue& on = data_.work().queue;
    const kernels::random_stream random = random_.branch(left_.passes);
    std::vector<cluster_stats> stats(k_, {0, {0, 0}, {0, 0}});
    state.for_each_distance(
        [&](const kernels::point_rows& rows, const label_t* own_labels, const double* on_device) {
          const std::vector<double> distances = on.download(on_device, rows.count);
          const std::vector<label_t> labels = on.download(own_labels, rows.count);
          for (int i = 0, row = static_cast<int>(rows.first); i < rows.count; ++i, ++row) {
            cluster_stats& cluster = stats[labels[i]];
            const double error = sample_.weight(row) * distances[i];
            const double draw = random.uniform(row);
            cluster.error += error;
            if (error > cluster.typical.distance * draw) cluster.typical = {error / draw, row};
            if (const double reach = distances[i] * (1 + draw / 4); reach > cluster.outlying.distance)
              cluster.outlying = {reach, row};
          }
        });
    return stats;
  }

  center_matrix split(settled_centers& from, const breath& kind) {
    std::vector<int> worst(k_);
    std::ranges::iota(worst, 0);
    std::ranges::stable_sort(worst, std::greater(), [&](int cluster) { return from.stats[cluster].error; });
    std::vector<index_t> rows(kind.depth);
    for (int i = 0; i < kind.depth; ++i) rows[i] = (from.stats[worst[i]].*kind.towards).row;

    center_matrix added = data_.points(rows);
    for (int i = 0; i < kind.depth; ++i) move_towards(added[i], from.clusters[worst[i]], 1 - kind.fraction);
    center_matrix all = from.clusters.centers;
    all.append(added);
    return all;
  }

  sample_set& sample_;
  dataset& data_;
  int k_;
  refinement_effort left_;
  kernels::random_stream random_;
};

}  // namespace

refinement_effort refinement_effort::of(const job_shape& shape, index_t sample_rows, int k, bool thorough) {
  // Worth sixteen passes over all rows, or for small data a few hundredths of a second.
  const double row_work = (k + 24.0) * (shape.columns + 8.0);
  const double rows = std::max(0x1p33 / row_work, (thorough ? 16 : 0.5) * static_cast<double>(shape.rows));
  const double passes = std::min(rows / static_cast<double>(sample_rows), 1000.0);
  // More tries cost little where the sample is a small part of the data, or tiny.
  const index_t failures = shape.rows >= 4 * sample_rows ? 4 : std::clamp<index_t>(1500 / sample_rows, 2, 12);
  return {k == 1 || passes < 12 ? 0 : static_cast<int>(passes), static_cast<int>(failures)};
}

center_matrix refine(sample_set& sample, center_matrix centers, refinement_effort effort,
                     kernels::random_stream random) {
  const traced phase("refine");
  const int k = centers.rows();
  if (sample.rows() <= k) return centers;
  return breather(sample, k, effort, random).improve(centers);
}

}  // namespace tessera
