// Finds each center's cheapest partner for a merge.
#include "kernels/backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/panel_distances.cuh"
#include "kernels/cuda/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int warps = 8;

// A block owns a panel and a lane a center. Each warp searches a stretch of the others.
__global__ void __launch_bounds__(warps* warp_lanes)
    find_partners_kernel(point_panels panels, center_table centers, const double* weights,
                         merge_partner* partners) {
  __shared__ double costs[warps][warp_lanes];
  __shared__ int others[warps][warp_lanes];
  const int own = blockIdx.x * warp_lanes + lane_id();
  const int part = threadIdx.x / warp_lanes;
  const double weight = weights[min(own, centers.k - 1)];

  merge_partner best;
  const int stretch = ceil_div(centers.k, warps);
  for_each_distance(panels, own, centers, min(part * stretch, centers.k),
                    min((part + 1) * stretch, centers.k), [&](int other, double distance) {
                      if (other != own) best.offer(other, merge_cost(distance, weight, weights[other]));
                    });
  costs[part][lane_id()] = best.cost;
  others[part][lane_id()] = static_cast<int>(best.center);
  __syncthreads();

  if (part != 0 || own >= centers.k) return;
  for (int later = 1; later < warps; ++later) best.offer(others[later][lane_id()], costs[later][lane_id()]);
  partners[own] = best;
}

}  // namespace

void find_partners(const queue& on, point_panels panels, const center_table& centers, const double* weights,
                   merge_partner* partners) {
  launch(on, {ceil_div(centers.k, warp_lanes), warps * warp_lanes}, find_partners_kernel, panels, centers,
         weights, partners);
}

}  // namespace tessera::kernels::cuda
