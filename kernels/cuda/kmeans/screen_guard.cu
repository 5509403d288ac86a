#include "kernels/cuda/kmeans/screen_guard.cuh"

#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"
#include "kernels/cuda/kmeans/self_test.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int block_teams = tuning::block_threads / partial_sums;

// A team takes one sampled row and a range of the centers. A block's teams read the same centers together.
__global__ void __launch_bounds__(tuning::block_threads)
    find_nearer_kernel(point_rows rows, int samples, center_table centers, int range_length,
                       const label_t* labels, int* nearer) {
  const int sample_blocks = ceil_div(samples, block_teams);
  const auto sample = static_cast<int>(blockIdx.x % sample_blocks * block_teams + threadIdx.x / partial_sums);
  if (sample >= samples) return;
  // The sample is stratified, with a random place in each stratum, so that it tests every lane of the screen.
  const auto row = static_cast<int>(index_t{rows.count} * sample / samples +
                                    random_stream{}.bits(sample) % (rows.count / samples));
  const label_t label = labels[row];
  const auto first = static_cast<int>(blockIdx.x / sample_blocks) * range_length;
  const distance_team team;
  visit_point(rows, row, [&](const auto& x) {
    const double own = x.distance(team, centers[label]);
    for (int center = first; center < min(first + range_length, centers.k); ++center) {
      const double distance = x.distance(team, centers[center]);
      if ((distance < own || (distance == own && center < label)) && team.lane() == 0) atomicAdd(nearer, 1);
    }
  });
}

}  // namespace

bool guarded_screen::trusted(const queue& on, const tuning::screen_row& tuned, int columns) {
  const int gpu = on.where().ordinal;
  const int slabs = slabs_to_test(tuned, columns);
  const std::scoped_lock one_at_a_time(mutex_);
  if (failed_gpus_.contains(gpu)) return false;
  if (passed_.contains({gpu, &tuned, slabs})) return true;

  const bool passes = passes_self_test(on.where(), kernel_, tuned, slabs);
  if (passes)
    passed_.emplace(gpu, &tuned, slabs);
  else
    failed_gpus_.insert(gpu);
  return passes;
}

bool guarded_screen::spot_check(const queue& on, const point_rows& rows, const center_table& centers,
                                const label_t* labels) {
  const int samples = std::min(rows.count, tuning::spot_check_rows);
  const int range_length = std::max(ceil_div(centers.k, 512), 8);
  const buffer nearer = on.zeros<int>(1);
  launch(on, {index_t{ceil_div(samples, block_teams)} * ceil_div(centers.k, range_length)},
         find_nearer_kernel, rows, samples, centers, range_length, labels, nearer.as<int>());
  if (on.download(nearer.as<int>(), 1).front() == 0) return true;

  const std::scoped_lock one_at_a_time(mutex_);
  failed_gpus_.insert(on.where().ordinal);
  return false;
}

}  // namespace tessera::kernels::cuda
