// Orders of the centers and of the rows in which a tile holds neighbours. They affect speed only.
#pragma once
#include "kernels/cuda/kmeans/round.cuh"

namespace tessera::kernels::cuda {

inline constexpr int most_ordered_centers = 1 << 20;

/// All three are arrays of int.
struct cluster_order {
  buffer centers;  ///< the center at each place, and 0 in the last tile's padding
  buffer places;   ///< the place of each center
  buffer rows;     ///< the row at each place: cluster by cluster
};

/// `centers` are in their own order.
cluster_order order_by_cluster(const queue& on, const label_t* labels, int rows,
                               const rounded_vectors& centers, int k);

}  // namespace tessera::kernels::cuda
