// An order of the rows in which a tile holds neighbours.
#pragma once
#include "kernels/cpu/kmeans/round.hpp"

namespace tessera::kernels::cpu {

/// Returns the rows' numbers, cluster by cluster, with nearby clusters next to each other.
buffer order_by_cluster(const queue& on, const label_t* labels, int rows, const rounded_centers& centers);

}  // namespace tessera::kernels::cpu
