// Finds each center's cheapest partner for a merge.
#include "kernels/backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/panel_distances.cuh"
#include "kernels/cuda/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int warps = 8;

// A block owns a panel and a lane a seeker. Each warp searches a stretch of the others. On Blackwell, two
// resident blocks would spill registers.
__global__ void __launch_bounds__(warps* warp_lanes, tuning::on_blackwell ? 1 : 2)
    find_partners_kernel(partner_search search, merge_partner* partners) {
  __shared__ double costs[warps][warp_lanes];
  __shared__ int others[warps][warp_lanes];
  const center_table& centers = search.centers;
  const int seeker = blockIdx.x * warp_lanes + lane_id();
  const int part = threadIdx.x / warp_lanes;
  const index_t own = search.numbers[min(seeker, search.count - 1)];
  const double weight = search.weights[own];

  merge_partner best;
  const int stretch = ceil_div(centers.k, warps);
  for_each_distance(search.seekers, seeker, centers, min(part * stretch, centers.k),
                    min((part + 1) * stretch, centers.k), [&](int other, double distance) {
                      best.offer(own, other, merge_cost(distance, weight, search.weights[other]));
                    });
  costs[part][lane_id()] = best.cost;
  others[part][lane_id()] = static_cast<int>(best.center);
  __syncthreads();

  if (part != 0 || seeker >= search.count) return;
  for (int later = 1; later < warps; ++later)
    best.offer(own, others[later][lane_id()], costs[later][lane_id()]);
  partners[seeker] = best;
}

}  // namespace

void find_partners(const queue& on, const partner_search& search, merge_partner* partners) {
  launch(on, {ceil_div(search.count, warp_lanes), warps * warp_lanes}, find_partners_kernel, search,
         partners);
}

}  // namespace tessera::kernels::cuda
