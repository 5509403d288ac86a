#include "host/kmeans/greedy.hpp"

#include <numeric>

namespace tessera {

std::vector<double> choose_greedily(const job& work, const weighted_points& sample, int k, int trials,
                                    kernels::random_stream random,
                                    const std::function<void(int)>& after_steps) {
  const queue& on = work.on;
  const int columns = sample.columns;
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
    work.steps.choose_seed(on, state, step);
    if ((step + 1) % 32 == 0) after_steps(step + 1);
  }
  return on.download(seeds.as<double>(), k * pitch);
}

}  // namespace tessera
