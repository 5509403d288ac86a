#include "host/kmeans/seeding/seeding.hpp"

#include "host/kmeans/seeding/greedy.hpp"
#include "host/kmeans/seeding/importance_sample.hpp"
#include "host/kmeans/seeding/parallel.hpp"
#include "host/kmeans/seeding/refine.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

/// The first streams are the sample's.
constexpr std::uint64_t restart_streams = 2;

int candidates_for(int k) { return k + std::clamp(k, 32, 1 << 28); }

bool refines(const kmeans_options& options) {
  return options.refine && kernels::formula_of(options.metric) == kernels::formula::squares;
}

/// Enough rows for each center, and as many more as a small cache holds. Refinement compares errors that
/// differ little, so it gets small data whole, and more of large data, whose iterations dwarf it.
index_t sample_size(const job_shape& shape, const kmeans_options& options, index_t k) {
  index_t size = std::max<index_t>(32 * k, std::clamp((1 << 18) / shape.columns, 1024, 1 << 14));
  if (refines(options) && options.method == method::lloyd) {
    const index_t cheap = std::min((1 << 23) / shape.columns, 1 << 15);
    size = std::max({size, std::min(shape.rows / 2, 128 * k),
                     shape.rows <= cheap ? shape.rows : std::min(shape.rows / 8, cheap)});
  }
  return std::min<index_t>({size, shape.rows, 1 << 29});
}

}  // namespace

seeder::seeder(dataset& data, int k, const kmeans_options& options, progress_reporter& progress)
    : data_(data),
      k_(k),
      options_(options),
      random_(stream_for(options.seed, draws::seeding)),
      progress_(progress) {}

void seeder::plan_for(const job_shape& shape, const kmeans_options& options, int k, workload& load) {
  const int most = most_candidates(candidates_for(k));
  load.other_bytes += index_t{k} * 8 * (shape.columns + 6) + kernels::priority_bins * 8;
  if (options.init == seeding::random && !refines(options)) return;
  load.callers_k = k;
  load.k = options.init == seeding::parallel ? most : most_candidates(k);
  const index_t rows = sample_size(shape, options, k);
  load.other_bytes +=
      greedy_bytes(options.init == seeding::greedy ? rows : std::min(rows, rough_rows(k)), shape.columns, k) +
      clustering::bytes_for(shape, most - k, summing::coordinates);
  sample_set::plan_for(shape, rows, load);
}

std::vector<double> seeder::choose(int restart) {
  const traced phase("seed");
  report(0);
  const kernels::random_stream random = random_.branch(restart_streams + restart);
  std::vector<double> seeds = unrefined(random);
  const job_shape& shape = data_.shape();
  const refinement_effort effort =
      refinement_effort::of(shape, sample_size(shape, options_, k_), k_, options_.method);
  if (refines(options_) && effort.passes > 0)
    seeds = refine(sample(), std::move(seeds), effort, random.branch(~0ULL), [&] { report(k_); });
  if (restart + 1 == options_.restarts) sample_.reset();
  return seeds;
}

void seeder::report(int chosen) {
  if (progress_.wanted()) data_.work().queue.wait();
  progress_.report({.at = kmeans_progress::stage::seeding, .done = chosen, .total = k_});
}

std::vector<double> seeder::unrefined(kernels::random_stream random) {
  if (options_.init == seeding::random) return random_points(data_, random, k_);
  if (options_.init == seeding::parallel) return merged_candidates(data_, random);
  if (!greedy_is_quick(sample().rows(), data_.shape().columns, k_))
    return merged_candidates(sample().data(), random);
  return choose_greedily(sample(), k_, greedy_trials(k_), random, [&](int chosen) { report(chosen); });
}

std::vector<double> seeder::merged_candidates(dataset& rows, kernels::random_stream random) {
  weighted_centers seeds = oversample(rows, candidates_for(k_), random, [&] { report(0); });
  merge_down(rows.work(), seeds, k_, rows.measure(), [&] { report(0); });
  repeat_up_to(seeds.values, k_, seeds.columns);
  return std::move(seeds.values);
}

sample_set& seeder::sample() {
  if (sample_) return *sample_;
  // Only Lloyd's method can afford one more labelling of all rows by k centers.
  const int rough_k = options_.method == method::lloyd ? k_ : std::min(k_, few_rough_seeds);
  return sample_.emplace(data_,
                         importance_sample(data_, sample_size(data_.shape(), options_, k_), rough_k, random_,
                                           [&] { report(0); }),
                         most_candidates(candidates_for(k_)));
}

}  // namespace tessera
