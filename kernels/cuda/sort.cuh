#pragma once
#include "host/runtime/queue.hpp"

namespace tessera::kernels::cuda {

/// Keys and values in the device's memory.
struct keyed_values {
  keyed_values(const queue& on, int count)
      : keys(on.allocate<unsigned>(count)), values(on.allocate<int>(count)) {}

  buffer keys;
  buffer values;
};

/// A stable sort by keys that are all below `limit`.
keyed_values sort_by_key(const queue& on, const unsigned* keys, const int* values, int count, index_t limit);

}  // namespace tessera::kernels::cuda
