// Compares a screen kernel with the plain one on small integers, where both must give the same bits.
#pragma once
#include "kernels/cuda/kmeans/screen.cuh"

namespace tessera::kernels::cuda {

/// Returns the fewest slabs that take the same instantiation and the same branches as these columns do.
constexpr int slabs_to_test(const tuning::screen_row& tuned, int columns) {
  const int slabs = ceil_div(columns, slab_columns);
  const int resident = tuned.resident_columns / slab_columns;
  return slabs <= resident ? slabs : resident + 2 - (slabs - resident) % 2;
}

/// Runs both kernels, with and without skipping, on the current GPU. Only one call may run on it at a time.
bool passes_self_test(device gpu, screen_function* kernel, const tuning::screen_row& tuned, int slabs);

}  // namespace tessera::kernels::cuda
