// The steps of an iteration, for many small jobs in one launch.
#pragma once
#include "host/runtime/launch_pool.hpp"
#include "kernels/backend.hpp"

namespace tessera::kernels::cuda {

/// The arguments that a launcher is given, side by side.
template <class Call>
std::vector<Call> table_of(std::span<void* const> calls) {
  std::vector<Call> table;
  for (const void* call : calls) table.push_back(*static_cast<const Call*>(call));
  return table;
}

launch_pool::launcher fill_together;
launch_pool::launcher download_together;

/// The CUDA back end for the jobs of a `launch_pool`.
const backend& pooled_steps();

}  // namespace tessera::kernels::cuda
