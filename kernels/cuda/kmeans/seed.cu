// One step of greedy k-means++. The host only queues steps: candidates and draws stay on the device.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/panel_distances.cuh"
#include "kernels/cuda/kmeans/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

// A warp owns a panel and a lane a point.
__global__ void __launch_bounds__(128) try_candidates_kernel(greedy_state state) {
  static_assert(point_panels::height == warp_lanes);
  const index_t own = grid_thread();
  if (own >= state.points()) return;
  const double before = state.nearest_in(*state.kept)[own];
  for_each_distance(state.sample, own, state.candidates, 0, state.trials(), [&](int trial, double distance) {
    const double nearest = fmin(before, distance);
    state.nearest_in(trial)[own] = nearest;
    const double mass = warp().sum(state.weights[own] * nearest);
    if (lane_id() == 0) state.sums_in(trial, 0)[own / warp_lanes] = mass;
  });
}

struct whole_block {
  template <class F>
  __device__ void for_each(int count, F f) const {
    for (int i = threadIdx.x; i < count; i += blockDim.x) f(i);
  }
  __device__ void sync() const { __syncthreads(); }
};

__global__ void __launch_bounds__(tuning::block_threads) keep_best_kernel(greedy_state state, int step) {
  __shared__ index_t drawn[greedy_state::max_trials];
  keep_best_trial(whole_block{}, state, step, drawn);
}

}  // namespace

void choose_seed(const queue& on, const greedy_state& state, int step) {
  launch(on, {ceil_div(state.points(), 128), 128}, try_candidates_kernel, state);
  launch(on, {1}, keep_best_kernel, state, step);
}

}  // namespace tessera::kernels::cuda
