// Finds each center's cheapest partner for a merge.
#include <algorithm>

#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/panel_distances.cuh"
#include "kernels/cuda/kmeans/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int warps = 8;

// The whole search costs O(k^2), so it is cut into launches that no watchdog would end.
constexpr index_t terms_per_launch = index_t{1} << 28;
constexpr index_t others_per_step = index_t{16} * warps;

// A block owns a panel and a lane a query. Each warp searches part of the centers from `begin` to `end`. On
// Blackwell, two resident blocks would spill registers.
__global__ void __launch_bounds__(warps* warp_lanes, tuning::on_blackwell ? 1 : 2)
    find_partners_kernel(partner_search search, int begin, int end, merge_partner* partners) {
  __shared__ double costs[warps][warp_lanes];
  __shared__ int others[warps][warp_lanes];
  const center_table& centers = search.centers;
  const int query = blockIdx.x * warp_lanes + lane_id();
  const int part = threadIdx.x / warp_lanes;
  const index_t own = search.numbers[min(query, search.count - 1)];
  const double weight = search.weights[own];

  merge_partner best;
  const int range_length = ceil_div(end - begin, warps);
  for_each_distance(search.queries, query, centers, min(begin + part * range_length, end),
                    min(begin + (part + 1) * range_length, end), [&](int other, double distance) {
                      best.offer(own, other, merge_cost(distance, weight, search.weights[other]));
                    });
  costs[part][lane_id()] = best.cost;
  others[part][lane_id()] = static_cast<int>(best.center);
  __syncthreads();

  if (part != 0 || query >= search.count) return;
  for (int later = 1; later < warps; ++later)
    best.offer(own, others[later][lane_id()], costs[later][lane_id()]);
  if (begin > 0) best.offer(own, partners[query].center, partners[query].cost);
  partners[query] = best;
}

}  // namespace

void find_partners(const queue& on, const partner_search& search, merge_partner* partners) {
  const index_t k = search.centers.k;
  const index_t terms_per_step = others_per_step * std::max(search.count, 1) * search.centers.columns;
  const index_t others = others_per_step * ceil_div(terms_per_launch, terms_per_step);
  for (index_t begin = 0; begin < k; begin += others)
    launch(on, {ceil_div(search.count, warp_lanes), warps * warp_lanes}, find_partners_kernel, search,
           static_cast<int>(begin), static_cast<int>(std::min(begin + others, k)), partners);
}

}  // namespace tessera::kernels::cuda
