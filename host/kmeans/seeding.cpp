#include "host/kmeans/seeding.hpp"

#include <numbers>
#include <numeric>

namespace tessera {
namespace {

enum stream_name : std::uint64_t { sampling_stream, rough_stream, restart_streams };

/// Enough rows for each center, and as many more as a cache holds.
index_t sample_size(int k, int columns) {
  return std::min<index_t>(std::max<index_t>(32 * index_t{k}, std::clamp((1 << 21) / columns, 2048, 1 << 17)),
                           1 << 30);
}

/// 2 + ln k, without a logarithm that could differ between libraries.
int trials_for(int k) {
  int trials = 2;
  for (double power = std::numbers::e; power <= k; power *= std::numbers::e) ++trials;
  return trials;
}

}  // namespace

seeder::seeder(clustering& state, seeding method, std::uint64_t seed)
    : state_(state), method_(method), random_{kernels::random_stream{seed}.bits(1)} {}

std::vector<double> seeder::choose(int restart, const progress_reporter& report_progress) {
  const auto report = [&](int done) {
    if (report_progress.callback) state_.work().on.wait();
    report_progress({.at = kmeans_progress::stage::seeding, .done = done, .total = state_.k()});
  };
  report(0);
  const kernels::random_stream random = random_.branch(restart_streams + restart);
  if (method_ == seeding::random) return choose_at_random(random);
  if (!sample_) sample_ = draw_sample([&](int) { report(0); });
  return choose_greedily(*sample_, trials_for(state_.k()), random, report);
}

std::vector<double> seeder::choose_at_random(kernels::random_stream random) const {
  row_sample sample = sample_by_weight(state_, random, state_.k());
  std::ranges::stable_sort(sample, std::greater(), &kernels::sampled_row::priority);
  std::vector<index_t> rows(state_.k());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = sample[i % sample.size()].row;
  return state_.data().points(rows);
}

seeder::weighted_points seeder::gather(const row_sample& sample) const {
  std::vector<index_t> rows(sample.size());
  std::vector<double> weights(kernels::round_up(sample.size(), kernels::point_panels::height));
  std::ranges::transform(sample, rows.begin(), &kernels::sampled_row::row);
  std::ranges::transform(sample, weights.begin(), &kernels::sampled_row::weight);
  return {std::move(weights), state_.data().gather(rows)};
}

// A sample by weight alone would miss a small, far cluster. So it is seeded roughly first, and the rows
// that lie far from those seeds make up the second half of the sample.
seeder::weighted_points seeder::draw_sample(const std::function<void(int)>& after_step) {
  const job_shape& shape = state_.data().shape();
  const index_t size = sample_size(state_.k(), shape.columns);
  const kernels::random_stream random = random_.branch(sampling_stream);
  if (shape.rows <= size) return gather(sample_by_weight(state_, random, shape.rows + 1));

  constexpr int rough_trials = 2;
  state_.start_from(choose_greedily(gather(sample_by_weight(state_, random, size / 2)), rough_trials,
                                    random_.branch(rough_stream), after_step));
  state_.assign();
  return gather(sample_by_weight_and_distance(state_, random, size / 2));
}

std::vector<double> seeder::choose_greedily(const weighted_points& sample, int trials,
                                            kernels::random_stream random,
                                            const std::function<void(int)>& after_step) const {
  const queue& on = state_.work().on;
  const int k = state_.k();
  const int columns = state_.data().shape().columns;
  const index_t pitch = kernels::pitch_of(columns);
  const kernels::sum_tree tree{static_cast<int>(sample.weights.size() / kernels::point_panels::height)};

  const buffer weights = on.upload(sample.weights);
  const buffer candidates = on.zeros<double>(trials * pitch);
  const buffer seeds = on.zeros<double>(k * pitch);
  const buffer nearest = on.allocate<double>(trials * std::ssize(sample.weights));
  const buffer sums = on.zeros<double>(index_t{trials} * tree.size());
  const buffer kept = on.zeros<int>(1);
  const kernels::greedy_state state{{sample.panels.as<double>(), columns},
                                    weights.as<double>(),
                                    tree,
                                    random,
                                    {candidates.as<double>(), trials, columns},
                                    {seeds.as<double>(), k, columns},
                                    nearest.as<double>(),
                                    sums.as<double>(),
                                    kept.as<int>()};

  // The first seed is drawn by weight alone, and is every trial's candidate.
  std::vector<double> cumulative(sample.weights.size());
  std::partial_sum(sample.weights.begin(), sample.weights.end(), cumulative.begin());
  const double target =
      std::max(random.uniform(0) * cumulative.back(), std::numeric_limits<double>::denorm_min());
  const double* first = &state.sample(std::ranges::lower_bound(cumulative, target) - cumulative.begin(), 0);
  for (int trial = 0; trial < trials; ++trial)
    on.copy_rows(state.candidates[trial], sizeof(double), first,
                 kernels::point_panels::height * sizeof(double), sizeof(double), columns);
  on.fill(nearest.data(), 0x7f, sample.weights.size() * sizeof(double));  // farther than any distance

  for (int step = 0; step < k; ++step) {
    state_.work().steps.choose_seed(on, state, step);
    if ((step + 1) % 32 == 0) after_step(step + 1);
  }
  return on.download(seeds.as<double>(), k * pitch);
}

}  // namespace tessera
