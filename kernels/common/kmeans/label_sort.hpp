// Sorts rows by their labels, on the host.
#pragma once
#include <span>
#include <vector>

#include <tessera/buffer.hpp>
#include <tessera/kmeans.hpp>

namespace tessera::kernels {

struct sorted_rows {
  buffer order;            ///< the rows' numbers, as ints
  std::vector<int> sizes;  ///< the number of rows with each label
};

/// Sorts stably. `sequence` holds every label once, in the order that is wanted.
sorted_rows sort_by_label(int threads, std::span<const label_t> labels, std::span<const int> sequence);

}  // namespace tessera::kernels
