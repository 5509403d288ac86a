#pragma once
#include "host/runtime/cuda_check.hpp"
#include "host/runtime/queue.hpp"

namespace tessera::kernels {

/// Runs one of CUB's device-wide algorithms. `call(scratch, bytes)` first gets null, to size the scratch.
template <class Call>
void run_cub(const queue& on, const char* doing, const Call& call) {
  cudaGetLastError();  // CUB would report an error that the caller has already handled
  std::size_t bytes = 0;
  gpu::check(call(nullptr, bytes), doing);
  gpu::check(call(on.allocate<std::byte>(static_cast<index_t>(bytes)).data(), bytes), doing);
}

}  // namespace tessera::kernels
