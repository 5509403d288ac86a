// Each row's distance to its own center, and the sum and the maxima of those distances.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"

namespace tessera::kernels::cuda {
namespace {

template <class Rule>
__global__ void distances_kernel(point_rows rows, distance_team team, const label_t* labels,
                                 center_table centers, double factor, double* distances) {
  team.for_items(rows.count, [&](int row) {
    visit_point(rows, row, [&](const auto& x) {
      const double distance = x.template distance<Rule>(team, centers[labels[row]]);
      if (team.lane() == 0) distances[row] = factor * distance;
    });
  });
}

// A warp extracts the digits of its 32 terms together, from the highest limb that any of them reaches.
__global__ void add_distances_kernel(point_rows rows, const double* distances, limb_grid grid,
                                     std::int64_t* limbs) {
  extern __shared__ std::int64_t block_limbs[];
  for (int limb = threadIdx.x; limb < grid.count; limb += blockDim.x) block_limbs[limb] = 0;
  __syncthreads();

  warp().for_items(ceil_div(rows.count, warp_lanes), [&](int group) {
    const int row = group * warp_lanes + lane_id();
    double rest = row < rows.count ? rows.weight(row) * distances[row] : 0;
    for (int limb = warp().max(grid.top_limb(rest)); limb >= 0 && __any_sync(whole_warp, rest != 0); --limb) {
      const std::int64_t digits = warp().sum(grid.take_digit(rest, limb));
      if (lane_id() == 0) atomic_add(block_limbs + limb, digits);
    }
  });

  __syncthreads();
  for (int limb = threadIdx.x; limb < grid.count; limb += blockDim.x)
    if (block_limbs[limb] != 0) atomic_add(limbs + limb, block_limbs[limb]);
}

__global__ void longest_distance_kernel(point_rows rows, const label_t* labels, const double* distances,
                                        far_row* farthest) {
  lane_team{1}.for_items(rows.count, [&](int row) {
    if (rows.weight(row) > 0) raise_to(&farthest[labels[row]].distance, distances[row]);
  });
}

__global__ void first_at_longest_kernel(point_rows rows, const label_t* labels, const double* distances,
                                        far_row* farthest) {
  lane_team{1}.for_items(rows.count, [&](int row) {
    far_row& holder = farthest[labels[row]];
    if (rows.weight(row) > 0 && distances[row] == holder.distance) atomic_min(&holder.row, rows.first + row);
  });
}

}  // namespace

void compute_distances(const queue& on, const point_rows& rows, const label_t* labels,
                       const center_table& centers, double factor, double* distances) {
  const distance_team team(rows.columns);
  visit_formula(centers.formula, [&]<class Rule>(Rule) {
    launch(on, striding(index_t{rows.count} * team.size), distances_kernel<Rule>, rows, team, labels, centers,
           factor, distances);
  });
}

void add_distances(const queue& on, const point_rows& rows, const double* distances, limb_grid grid,
                   std::int64_t* limbs) {
  launch(on, striding(rows.count, grid.count * sizeof(std::int64_t)), add_distances_kernel, rows, distances,
         grid, limbs);
}

void find_farthest(const queue& on, const point_rows& rows, const label_t* labels, const double* distances,
                   int, far_row* farthest) {
  launch(on, striding(rows.count), longest_distance_kernel, rows, labels, distances, farthest);
  launch(on, striding(rows.count), first_at_longest_kernel, rows, labels, distances, farthest);
}

}  // namespace tessera::kernels::cuda
