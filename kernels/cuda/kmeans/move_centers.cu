// Moves each center to the mean of its cluster.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

__global__ void move_centers_kernel(center_range owned, center_state centers, double* gains) {
  const distance_team team;
  team.for_items(owned.count, [&](int item) {
    const int cluster = owned.first + item;
    const double gain = move_center(team, owned, centers, cluster);
    if (team.lane() == 0) gains[cluster] = gain;
  });
}

}  // namespace

void move_centers(const queue& on, const center_range& owned, const center_state& centers, double* gains) {
  // A block is one warp, so that a few hundred clusters still spread over the GPU.
  launch(on, {ceil_div(index_t{owned.count} * partial_sums, warp_lanes), warp_lanes}, move_centers_kernel,
         owned, centers, gains);
}

}  // namespace tessera::kernels::cuda
