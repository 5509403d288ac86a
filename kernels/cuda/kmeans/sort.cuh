#pragma once
#include "host/runtime/queue.hpp"

namespace tessera::kernels::cuda {

/// Keys and values in the device's memory, padded for a 16-byte load at the end.
struct keyed_values {
  keyed_values(const queue& on, int count)
      : keys(on.allocate<unsigned>(count + 3)), values(on.allocate<int>(count + 3)) {}

  buffer keys;
  buffer values;
};

/// Sorts stably by keys that are all below `limit`.
keyed_values sort_by_key(const queue& on, const unsigned* keys, const int* values, int count, index_t limit);

}  // namespace tessera::kernels::cuda
