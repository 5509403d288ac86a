#include "host/kmeans/seeding.hpp"

#include <numbers>

namespace tessera {
namespace {

enum stream_name : std::uint64_t { sampling_stream, rough_stream, restart_streams };

/// k-means|| draws about k rows in each round.
constexpr int parallel_rounds = 3;

/// Enough rows for each center, and as many more as a small cache holds.
index_t sample_size(int k, int columns) {
  return std::min<index_t>(std::max<index_t>(32 * index_t{k}, std::clamp((1 << 18) / columns, 1024, 1 << 14)),
                           1 << 30);
}

/// 2 + ln k, without a logarithm that could differ between libraries.
int trials_for(int k) {
  int trials = 2;
  double power = std::numbers::e;
  for (; power <= k; ++trials) power *= std::numbers::e;
  return trials;
}

}  // namespace

seeder::seeder(dataset& data, int k, const kmeans_options& options, progress_reporter& progress)
    : data_(data),
      k_(k),
      method_(options.init),
      random_{kernels::random_stream{options.seed}.bits(1)},
      progress_(progress) {}

int seeder::most_centers(const job_shape& shape, seeding method, int k) {
  if (method != seeding::parallel) return k;
  return static_cast<int>(
      std::min<index_t>({1 + parallel_rounds * (index_t{k} + k / 4 + 8), shape.rows, INT32_MAX / 2}));
}

index_t seeder::bytes_for(const job_shape& shape, seeding method, int k) {
  const int centers = most_centers(shape, method, k);
  const index_t points =
      method == seeding::greedy ? std::min(sample_size(k, shape.columns) / 4 * 5, shape.rows) : centers;
  return points * 8 * (shape.columns + trials_for(k) + 6) + kernels::priority_bins * 8 +
         (centers > k ? clustering::bytes_for(shape, centers, summing::weights) : 0);
}

std::vector<double> seeder::choose(int restart) {
  report(0);
  const kernels::random_stream random = random_.branch(restart_streams + restart);
  if (method_ == seeding::random) return random_rows(random, k_);
  if (method_ == seeding::parallel) sample_ = draw_in_rounds(random.branch(sampling_stream).branch(0));
  if (!sample_) sample_ = draw_sample();
  return choose_greedily(data_.work(), *sample_, k_, trials_for(k_), random,
                         [&](int chosen) { report(chosen); });
}

void seeder::report(int chosen) {
  if (progress_.wanted()) data_.work().on.wait();
  progress_.report({.at = kmeans_progress::stage::seeding, .done = chosen, .total = k_});
}

std::vector<double> seeder::random_rows(kernels::random_stream random, int count) {
  row_sample sample = sample_by_weight(data_, random, count);
  std::ranges::stable_sort(sample, std::greater(), &kernels::sampled_row::priority);
  std::vector<index_t> rows(count);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = sample[i % sample.size()].row;
  return data_.points(rows);
}

weighted_points seeder::gather(const row_sample& sample) {
  std::vector<index_t> rows(sample.size());
  std::vector<double> weights(kernels::round_up(sample.size(), kernels::point_panels::height));
  std::ranges::transform(sample, rows.begin(), &kernels::sampled_row::row);
  std::ranges::transform(sample, weights.begin(), &kernels::sampled_row::weight);
  return {std::move(weights), data_.gather(rows), data_.shape().columns};
}

// A sample by weight alone would miss a small, far cluster. So it is seeded roughly first, and the rows
// that lie far from those seeds make up the second half of the sample.
weighted_points seeder::draw_sample() {
  const job_shape& shape = data_.shape();
  const index_t size = sample_size(k_, shape.columns);
  const kernels::random_stream random = random_.branch(sampling_stream);
  if (shape.rows <= size) return gather(sample_by_weight(data_, random, shape.rows + 1));

  constexpr int rough_trials = 2;
  const std::vector<double> seeds =
      choose_greedily(data_.work(), gather(sample_by_weight(data_, random, size / 2)), k_, rough_trials,
                      random_.branch(rough_stream), [&](int) { report(0); });
  clustering rough(data_, seeds, dtype::float64, summing::weights);
  rough.assign();
  return gather(sample_by_distance(rough, random, size / 2, true));
}

// k-means||: candidates grow by rows far from the earlier ones, and each stands for the rows nearest to it.
weighted_points seeder::draw_in_rounds(kernels::random_stream random) {
  const int columns = data_.shape().columns;
  const int pitch = kernels::pitch_of(columns);
  const auto most = static_cast<std::size_t>(most_centers(data_.shape(), method_, k_));
  std::vector<double> candidates = random_rows(random, 1);
  std::vector<double> weights;
  for (int round = 1;; ++round) {
    report(0);
    clustering nearest(data_, candidates, dtype::float64, summing::weights);
    weights = nearest.assign().weights;
    if (round > parallel_rounds) break;
    std::vector<index_t> rows;
    for (const kernels::sampled_row& drawn : sample_by_distance(nearest, random.branch(round), k_, false))
      rows.push_back(drawn.row);
    rows.resize(std::min(rows.size(), most - weights.size()));
    if (rows.empty()) break;
    const std::vector<double> more = data_.points(rows);
    candidates.insert(candidates.end(), more.begin(), more.end());
  }

  std::vector<double> values(kernels::point_panels::size_for(std::ssize(weights), columns));
  const kernels::point_panels panels{values.data(), columns};
  for (index_t i = 0; i < std::ssize(weights); ++i)
    for (int j = 0; j < columns; ++j) panels(i, j) = candidates[i * pitch + j];
  weights.resize(values.size() / columns);
  return {std::move(weights), data_.work().on.upload(values), columns};
}

}  // namespace tessera
