// One step of greedy k-means++. The host only queues steps: candidates and draws stay on the device.
#include "kernels/backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int trials_at_once = 4;

// A warp owns a panel and a lane a point, whose strands for four candidates are in its registers.
__global__ void __launch_bounds__(128) try_candidates_kernel(greedy_state state) {
  static_assert(point_panels::height == warp_lanes);
  const index_t own = grid_thread();
  if (own >= state.points()) return;
  const double before = state.nearest_in(*state.kept)[own];
  const double* values = &state.sample(own, 0);

  for (int first_trial = 0; first_trial < state.trials(); first_trial += trials_at_once) {
    double sums[trials_at_once][strands] = {};
    for (int first = 0; first < state.sample.columns; first += strands) {
      double x[strands];
#pragma unroll
      for (int s = 0; s < strands; ++s)
        x[s] = first + s < state.sample.columns ? values[index_t{first + s} * point_panels::height] : 0;
#pragma unroll
      for (int t = 0; t < trials_at_once; ++t) {
        const auto* candidate = static_cast<const double*>(
            __builtin_assume_aligned(state.candidates[min(first_trial + t, state.trials() - 1)] + first, 16));
#pragma unroll
        for (int s = 0; s < strands; ++s)
          sums[t][s] = fma(x[s] - candidate[s], x[s] - candidate[s], sums[t][s]);
      }
    }
#pragma unroll
    for (int t = 0; t < trials_at_once; ++t) {
      if (first_trial + t >= state.trials()) break;
      const double nearest = fmin(before, fold<strands>(sums[t]));
      state.nearest_in(first_trial + t)[own] = nearest;
      const double mass = warp().sum(state.weights[own] * nearest);
      if (lane_id() == 0) state.sums_in(first_trial + t, 0)[own / warp_lanes] = mass;
    }
  }
}

struct whole_block {
  template <class F>
  __device__ void share(int count, F f) const {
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
