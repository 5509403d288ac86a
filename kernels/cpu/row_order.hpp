// An order of the rows in which a tile holds neighbours.
#pragma once
#include <span>

#include "kernels/cpu/round.hpp"

namespace tessera::kernels::cpu {

struct sorted_rows {
  buffer order;            ///< the rows' numbers, as ints
  std::vector<int> sizes;  ///< the rows that have each label
};

/// A stable sort. `sequence` holds every label once, in the order that is wanted.
sorted_rows sort_by_label(int threads, std::span<const label_t> labels, std::span<const int> sequence);

/// The rows' numbers, cluster by cluster, with nearby clusters next to each other.
buffer order_by_cluster(const queue& on, const label_t* labels, int rows, const rounded_centers& centers);

}  // namespace tessera::kernels::cpu
