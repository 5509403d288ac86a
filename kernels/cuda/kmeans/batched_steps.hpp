// The steps of an iteration, for many small jobs in one launch.
#pragma once
#include "host/runtime/batched_launch.hpp"
#include "kernels/backend.hpp"

namespace tessera::kernels::cuda {

/// Gathers the arguments that a launcher is given into one table.
template <class Call>
std::vector<Call> table_of(std::span<void* const> calls) {
  std::vector<Call> table;
  for (const void* call : calls) table.push_back(*static_cast<const Call*>(call));
  return table;
}

batched_launch::launcher fill_batched;
batched_launch::launcher download_batched;

/// Returns the CUDA back end for the jobs of a `batched_launch`.
const backend& batched_steps();

}  // namespace tessera::kernels::cuda
