#include "host/kmeans/seeding/greedy.hpp"

#include <numbers>
#include <numeric>

namespace tessera {
namespace {
constexpr index_t most_values = 1 << 19;
constexpr index_t most_work = 1 << 27;
}  // namespace

// 2 + ln k, without a logarithm that could differ between libraries.
int greedy_trials(int k) {
  int trials = 2;
  double power = std::numbers::e;
  for (; power <= k; ++trials) power *= std::numbers::e;
  return trials;
}

bool greedy_is_quick(index_t rows, int columns, int k) {
  return rows * columns <= most_values && rows * (columns + 2) * k <= most_work / greedy_trials(k);
}

index_t greedy_bytes(index_t rows, int columns, int k) {
  return std::min(rows / 4 * 5, most_values / columns) * 8 * (columns + greedy_trials(k) + 2);
}

center_matrix choose_greedily(sample_set& sample, int k, int trials, kernels::random_stream random,
                              bool are_final) {
  const job& work = sample.data().work();
  const queue& on = work.queue;
  const int columns = sample.data().shape().columns;
  std::vector<index_t> rows(sample.rows());
  std::ranges::iota(rows, 0);
  const buffer panels = sample.data().gather(rows);
  std::vector<double> masses(kernels::round_up(sample.rows(), kernels::point_panels::height));
  for (int row = 0; row < sample.rows(); ++row) masses[row] = sample.weight(row);

  const kernels::sum_tree tree{static_cast<int>(masses.size() / kernels::point_panels::height)};

  const buffer weights = on.upload(masses);
  const buffer candidates = on.zeros<std::byte>(center_matrix::bytes_for(trials, columns));
  const buffer seeds = on.zeros<std::byte>(center_matrix::bytes_for(k, columns));
  const buffer nearest = on.allocate<double>(trials * std::ssize(masses));
  const buffer sums = on.zeros<double>(index_t{trials} * tree.size());
  const buffer kept = on.zeros<int>(1);
  const kernels::greedy_state state{{panels.as<double>(), columns},
                                    weights.as<double>(),
                                    tree,
                                    random,
                                    {candidates.as<double>(), trials, columns},
                                    {seeds.as<double>(), k, columns},
                                    nearest.as<double>(),
                                    sums.as<double>(),
                                    kept.as<int>()};

  // The first seed is drawn by weight alone, and is every trial's candidate.
  std::vector<double> cumulative(masses.size());
  std::partial_sum(masses.begin(), masses.end(), cumulative.begin());
  const double target =
      std::max(random.uniform(0) * cumulative.back(), std::numeric_limits<double>::denorm_min());
  const double* first = &state.sample(std::ranges::lower_bound(cumulative, target) - cumulative.begin(), 0);
  for (int trial = 0; trial < trials; ++trial)
    on.copy_rows(state.candidates[trial], sizeof(double), first,
                 kernels::point_panels::height * sizeof(double), sizeof(double), columns);
  on.fill(nearest.data(), 0x7f, masses.size() * sizeof(double));  // farther than any distance

  for (int step = 0; step < k; ++step) {
    work.backend.choose_seed(on, state, step);
    if ((step + 1) % 32 != 0 || !work.progress->wanted()) continue;
    on.wait();
    work.progress->report_seeds(are_final ? step + 1 : 0);
  }
  return download_centers(on, state.seeds);
}

}  // namespace tessera
