#include "host/kmeans/scores.hpp"

#include <mutex>
#include <numeric>

#include "host/kmeans/sampling.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/trace.hpp"
#include "kernels/cpu/distance_table.hpp"

namespace tessera {
namespace {

constexpr int height = kernels::point_panels::height;
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The silhouette takes the distance between every two rows of its sample.
index_t sample_size(const job_shape& shape) {
  return static_cast<index_t>(std::clamp(std::sqrt(0x1p31 / (shape.columns + 16)), 1024.0, 8192.0));
}

kernels::cpu::distance_form form_of(metric measure) {
  return {reported_unit(measure), measure == metric::euclidean};
}

void for_each_pair(const dataset& data, std::vector<double>& points,
                   const kernels::cpu::table_visitor& visit) {
  const int columns = data.shape().columns;
  const kernels::center_table table{points.data(),
                                    static_cast<int>(points.size() / kernels::pitch_of(columns)), columns,
                                    kernels::formula_of(data.measure())};
  for_each_distance_table(data.work().on.threads(), table.as_rows(), table, form_of(data.measure()), visit);
}

/// The weighted sum of each cluster's distances, exactly.
std::vector<double> distance_sums(clustering& clusters) {
  const dataset& data = clusters.data();
  const queue& on = data.work().on;
  const kernels::cpu::distance_form form = form_of(data.measure());
  const auto grid = kernels::limb_grid::covering(kernels::widest_range, data.shape().rows);
  std::vector<std::int64_t> limbs(index_t{clusters.k()} * grid.count);
  std::mutex merging;
  clusters.for_each_distance([&](const batch_view& view, const double* on_device) {
    const int count = view.rows.count;
    const std::vector<double> distances = on.download(on_device, count);
    const std::vector<label_t> labels = on.download(view.labels, count);
    const std::vector<double> weights =
        on.download(view.rows.weights, view.rows.weights != nullptr ? count : 0);
    run_workers(on.threads(), count, std::max<index_t>(std::ssize(limbs), 1 << 14), [&](work_share& work) {
      std::vector<std::int64_t> own(limbs.size());
      while (const auto chunk = work.claim())
        for (index_t row = chunk.begin; row < chunk.end; ++row) {
          const double distance = form.root ? std::sqrt(distances[row]) : form.factor * distances[row];
          double rest = weights.empty() ? distance : weights[row] * distance;
          for (int limb = grid.top_limb(rest); limb >= 0 && rest != 0; --limb)
            own[index_t{labels[row]} * grid.count + limb] += grid.take_digit(rest, limb);
        }
      const std::scoped_lock lock(merging);
      std::ranges::transform(limbs, own, limbs.begin(), std::plus());
    });
  });
  const buffer all = on.upload(limbs);
  data.work().ranks.sum(on, all.as<std::int64_t>(), std::ssize(limbs));
  limbs = on.download(all.as<std::int64_t>(), std::ssize(limbs));
  std::vector<double> sums(clusters.k());
  for (int cluster = 0; cluster < clusters.k(); ++cluster)
    sums[cluster] = grid.total(&limbs[index_t{cluster} * grid.count]).high;
  return sums;
}

/// The centers of `clusters` are the means of its labels.
double davies_bouldin(clustering& clusters, const std::vector<double>& weights) {
  const int k = clusters.k();
  const auto occupied = static_cast<double>(k - std::ranges::count(weights, 0));
  if (occupied < 2) return undefined;
  std::vector<double> widths = distance_sums(clusters);
  for (int cluster = 0; cluster < k; ++cluster) widths[cluster] /= weights[cluster];

  std::vector<double> means = clusters.centers().download();
  std::vector<double> worst(k);
  for_each_pair(clusters.data(), means, [&](int first, int count, const double* table) {
    for (int other = 0; other < k; ++other)
      for (int i = 0, own = first; i < count; ++i, ++own)
        if (const double apart = table[index_t{other} * height + i];
            own != other && apart > 0 && weights[own] > 0 && weights[other] > 0)
          worst[own] = std::max(worst[own], (widths[own] + widths[other]) / apart);
  });
  return std::accumulate(worst.begin(), worst.end(), 0.0) / occupied;
}

}  // namespace

scorer::scorer(dataset& data, std::uint64_t seed) : data_(data) {
  const index_t size = sample_size(data.shape());
  for (const kernels::sampled_row& taken :
       sample_by_weight(data, stream_for(seed, draws::silhouette), size + 1)) {
    rows_.push_back(taken.row);
    weights_.push_back(taken.weight);
  }
  points_ = data.points(rows_);
}

index_t scorer::bytes_for(const job_shape& shape) {
  return std::min(sample_size(shape) / 4 * 5, shape.rows) * 8 * (shape.columns + 6) +
         kernels::priority_bins * 8;
}

k_scores scorer::score(const std::vector<double>& centers, double inertia) {
  const traced phase("score");
  clustering clusters(data_, centers, dtype::float64);
  const std::vector<double> weights = clusters.assign().weights;

  const queue& on = data_.work().on;
  std::vector<label_t> labels;
  data_.for_each({.old_labels = true, .only = &rows_}, [&](const batch_view& view) {
    const std::vector<label_t> all = on.download(view.labels, view.rows.count);
    for (auto row = std::ranges::lower_bound(rows_, view.rows.first);
         row != rows_.end() && *row < view.rows.first + view.rows.count; ++row)
      labels.push_back(all[*row - view.rows.first]);
  });

  clusters.move_centers();
  return {clusters.k(), inertia, silhouette(data_.work().ranks.gather(labels), clusters.k()),
          davies_bouldin(clusters, weights)};
}

double scorer::silhouette(const std::vector<label_t>& labels, int k) {
  std::vector<double> masses(k);
  for (std::size_t row = 0; row < labels.size(); ++row) masses[labels[row]] += weights_[row];
  if (k - std::ranges::count(masses, 0) < 2) return undefined;

  std::vector<double> scores(labels.size());
  for_each_pair(data_, points_, [&](int first, int count, const double* table) {
    std::vector<double> sums(index_t{k} * height);
    for (std::size_t other = 0; other < labels.size(); ++other, table += height) {
      double* __restrict sum = &sums[index_t{labels[other]} * height];
      const double weight = weights_[other];
      for (int i = 0; i < height; ++i) sum[i] += weight * table[i];
    }
    for (int i = 0, row = first; i < count; ++i, ++row) {
      const double companions = masses[labels[row]] - weights_[row];
      if (companions <= 0) continue;  // a row on its own scores 0
      const double within = sums[index_t{labels[row]} * height + i] / companions;
      double beside = HUGE_VAL;
      for (int cluster = 0; cluster < k; ++cluster)
        if (cluster != labels[row] && masses[cluster] > 0)
          beside = std::min(beside, sums[index_t{cluster} * height + i] / masses[cluster]);
      if (beside != within) scores[row] = (beside - within) / std::max(within, beside);
    }
  });
  return std::inner_product(scores.begin(), scores.end(), weights_.begin(), 0.0) /
         std::accumulate(weights_.begin(), weights_.end(), 0.0);
}

}  // namespace tessera
