// Moves each center to the mean of its cluster.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

__global__ void move_centers_kernel(center_share share, center_state centers, double* gains) {
  const strand_team team;
  team.for_items(share.count, [&](int item) {
    const int cluster = share.first + item;
    const double gain = move_center(team, share, centers, cluster);
    if (team.lane() == 0) gains[cluster] = gain;
  });
}

}  // namespace

void move_centers(const queue& on, const center_share& share, const center_state& centers, double* gains) {
  // A warp a block, so that a few hundred clusters still spread over the GPU.
  launch(on, {ceil_div(index_t{share.count} * strands, warp_lanes), warp_lanes}, move_centers_kernel, share,
         centers, gains);
}

}  // namespace tessera::kernels::cuda
