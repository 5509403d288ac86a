// Moves each center to the mean of its cluster.
#include "kernels/backend.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

__global__ void move_centers_kernel(cluster_sums sums, center_state centers, double* gains) {
  const strand_team team;
  team.for_items(sums.k, [&](int cluster) {
    const double gain = move_center(team, sums, centers, cluster);
    if (team.lane() == 0) gains[cluster] = gain;
  });
}

}  // namespace

void move_centers(const queue& on, const cluster_sums& sums, const center_state& centers, double* gains) {
  // A warp a block, so that a few hundred clusters still spread over the GPU.
  launch(on, {ceil_div(index_t{sums.k} * strands, warp_lanes), warp_lanes}, move_centers_kernel, sums,
         centers, gains);
}

}  // namespace tessera::kernels::cuda
