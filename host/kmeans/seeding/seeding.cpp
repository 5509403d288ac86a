#include "host/kmeans/seeding/seeding.hpp"

#include "host/kmeans/seeding/greedy.hpp"
#include "host/kmeans/seeding/importance_sample.hpp"
#include "host/kmeans/seeding/parallel.hpp"
#include "host/kmeans/seeding/refine.hpp"
#include "host/runtime/stopwatch.hpp"
#include "host/runtime/trace.hpp"

namespace tessera {
namespace {

/// The first streams are the sample's.
constexpr std::uint64_t restart_streams = 2;

int candidates_for(int k) { return k + std::clamp(k, 32, 1 << 28); }

bool refines(const kmeans_options& options) {
  return options.refine && kernels::formula_of(options.metric) == kernels::formula::squares;
}

center_matrix merged_candidates(dataset& rows, int k, kernels::random_stream random) {
  weighted_centers seeds = oversample(rows, candidates_for(k), random);
  merge_down(rows.work(), seeds, k, rows.metric());
  seeds.centers.repeat_up_to(k);
  return std::move(seeds.centers);
}

}  // namespace

// The sample has enough rows for each center, and as many more as a small cache holds. Refinement compares
// errors that differ little, so it gets small data whole, and more of large data, whose iterations dwarf it.
index_t seeder::sample_size(const job_shape& shape) const {
  const index_t k = k_;
  index_t size = std::max<index_t>(32 * k, std::clamp((1 << 18) / shape.columns, 1024, 1 << 14));
  if (refines(options_) && thorough_) {
    const index_t cheap = std::min((1 << 23) / shape.columns, 1 << 15);
    size = std::max({size, std::min(shape.rows / 2, 128 * k),
                     shape.rows <= cheap ? shape.rows : std::min(shape.rows / 8, cheap)});
  }
  return std::min<index_t>({size, shape.rows, 1 << 29});
}

void seeder::plan(const job_shape& shape, workload& load) const {
  if (!given_.empty()) return;
  const int most = most_candidates(candidates_for(k_));
  load.other_bytes += index_t{k_} * 8 * (shape.columns + 6) + kernels::priority_bins * 8;
  if (options_.init == seeding::random && !refines(options_)) return;
  load.callers_k = k_;
  load.k = options_.init == seeding::parallel ? most : most_candidates(k_);
  const index_t rows = sample_size(shape);
  load.other_bytes += greedy_bytes(options_.init == seeding::greedy ? rows : std::min(rows, rough_rows(k_)),
                                   shape.columns, k_) +
                      clustering::bytes_for(shape, most - k_, summing::coordinates);
  sample_set::plan_for(shape, rows, load);
}

method_start seeder::start(dataset& data, int restart) {
  if (!given_.empty()) return {{given_}};
  const stopwatch time;
  const traced phase("seed");
  progress_reporter& progress = *data.work().progress;
  progress.report_seeds(0);
  const kernels::random_stream random = random_.branch(restart_streams + restart);
  center_matrix seeds = unrefined(data, random);
  const auto effort = refinement_effort::of(data.shape(), sample_size(data.shape()), k_, thorough_);
  if (refines(options_) && effort.passes > 0) {
    progress.report_seeds(k_);
    seeds = refine(sample(data), std::move(seeds), effort, random.branch(~0ULL));
  }
  if (restart + 1 == options_.restarts) sample_.reset();
  return {{std::move(seeds)}, time.seconds()};
}

center_matrix seeder::unrefined(dataset& data, kernels::random_stream random) {
  if (options_.init == seeding::random) return random_points(data, random, k_);
  if (options_.init == seeding::parallel) return merged_candidates(data, k_, random);
  if (!greedy_is_quick(sample(data).rows(), data.shape().columns, k_))
    return merged_candidates(sample(data).data(), k_, random);
  return choose_greedily(sample(data), k_, greedy_trials(k_), random, /*are_final=*/true);
}

sample_set& seeder::sample(dataset& data) {
  if (sample_) return *sample_;
  // Each rough seed costs a distance to every row.
  const int rough_k = thorough_ ? k_ : std::min(k_, few_rough_seeds);
  return sample_.emplace(data, importance_sample(data, sample_size(data.shape()), rough_k, random_),
                         most_candidates(candidates_for(k_)));
}

}  // namespace tessera
