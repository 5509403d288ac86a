#include "host/kmeans/model/scores.hpp"

#include <mutex>
#include <numeric>

#include "host/kmeans/clustering.hpp"
#include "host/kmeans/model/stratified.hpp"
#include "host/kmeans/seeding/sampling.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/trace.hpp"
#include "kernels/distance_table.hpp"

namespace tessera {
namespace {

constexpr int height = kernels::point_panels::height;
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The silhouette takes the distance between every two rows of its sample.
index_t sample_size(const job_shape& shape) {
  return static_cast<index_t>(std::clamp(std::sqrt(0x1p31 / (shape.columns + 16)), 1024.0, 8192.0));
}

kernels::cpu::distance_form form_of(tessera::metric metric) {
  return {reported_unit(metric), metric == metric::euclidean};
}

void for_each_pair(const dataset& data, center_matrix points, const kernels::cpu::table_visitor& visit) {
  const kernels::center_table table = points.table(kernels::formula_of(data.metric()));
  for_each_distance_table(data.work().queue.threads(), table.as_rows(), table, form_of(data.metric()), visit);
}

/// The weighted sum of each cluster's distances, exactly.
std::vector<double> distance_sums(clustering& clusters) {
  const dataset& data = clusters.data();
  const queue& on = data.work().queue;
  const kernels::cpu::distance_form form = form_of(data.metric());
  const auto grid = kernels::limb_grid::covering(kernels::widest_range, data.shape().rows);
  std::vector<std::int64_t> limbs(index_t{clusters.k()} * grid.count);
  std::mutex merging;
  clusters.for_each_distance([&](const kernels::point_rows& rows, const label_t* own_labels,
                                 const double* on_device) {
    const int count = rows.count;
    const std::vector<double> distances = on.download(on_device, count);
    const std::vector<label_t> labels = on.download(own_labels, count);
    const std::vector<double> weights = on.download(rows.weights, rows.weights != nullptr ? count : 0);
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
  data.work().ranks.all_reduce(on, all.as<std::int64_t>(), std::ssize(limbs));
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

  std::vector<double> worst(k);
  for_each_pair(clusters.data(), clusters.centers().download(),
                [&](int first, int count, const double* table) {
                  for (int other = 0; other < k; ++other)
                    for (int i = 0, own = first; i < count; ++i, ++own)
                      if (const double apart = table[index_t{other} * height + i];
                          own != other && apart > 0 && weights[own] > 0 && weights[other] > 0)
                        worst[own] = std::max(worst[own], (widths[own] + widths[other]) / apart);
                });
  return std::accumulate(worst.begin(), worst.end(), 0.0) / occupied;
}

double silhouette(dataset& data, const std::vector<stratified_row>& sample, int k, double unit_weight) {
  std::vector<double> masses(k);
  for (const stratified_row& taken : sample) masses[taken.label] += taken.weight;
  if (k - std::ranges::count(masses, 0) < 2) return undefined;

  std::vector<index_t> rows(sample.size());
  std::ranges::transform(sample, rows.begin(), &stratified_row::row);
  std::vector<double> scores(sample.size());
  for_each_pair(data, data.points(rows), [&](int first, int count, const double* table) {
    std::vector<double> sums(index_t{k} * height);
    for (const stratified_row& other : sample) {
      double* __restrict sum = &sums[other.label * height];
      const double weight = other.weight;
      for (int i = 0; i < height; ++i) sum[i] += weight * table[i];
      table += height;
    }
    for (int i = 0, row = first; i < count; ++i, ++row) {
      const stratified_row& own = sample[row];
      const double repeats = std::max(own.own_weight - unit_weight, 0.0);  // its companions at distance 0
      const double companions = masses[own.label] - own.weight + repeats;
      if (companions <= 0) continue;  // a row on its own scores 0
      const double within = sums[own.label * height + i] / companions;
      double beside = HUGE_VAL;
      for (int cluster = 0; cluster < k; ++cluster)
        if (cluster != own.label && masses[cluster] > 0)
          beside = std::min(beside, sums[index_t{cluster} * height + i] / masses[cluster]);
      if (beside != within) scores[row] = (beside - within) / std::max(within, beside);
    }
  });

  double total = 0;
  double mass = 0;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    total += scores[row] * sample[row].weight;
    mass += sample[row].weight;
  }
  return total / mass;
}

}  // namespace

index_t scoring_bytes(const job_shape& shape, index_t k) {
  return std::min(most_stratified_rows(sample_size(shape), k), shape.rows) * 8 * (shape.columns + 16);
}

k_scores score_centers(dataset& data, const center_matrix& centers, double inertia, std::uint64_t seed,
                       double unit_weight) {
  const traced phase("score");
  clustering clusters(data, centers, dtype::float64);
  const std::vector<double> weights = clusters.assign().weights;
  const std::vector<stratified_row> sample = stratified_sample(
      clusters.labels(), weights, stream_for(seed, draws::silhouette), sample_size(data.shape()));
  clusters.move_centers();
  return {clusters.k(), inertia, silhouette(data, sample, clusters.k(), unit_weight),
          davies_bouldin(clusters, weights)};
}

}  // namespace tessera
