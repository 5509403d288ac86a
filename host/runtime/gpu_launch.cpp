#include "host/runtime/gpu_launch.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <tessera/error.hpp>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/gpu.hpp"

namespace tessera::gpu {
namespace {

thread_local std::map<std::tuple<int, const void*, int, std::size_t>, int> resident_blocks;

}  // namespace

int prepare_kernel(int ordinal, const void* kernel, int threads, std::size_t shared_bytes) {
  int& blocks = resident_blocks[{ordinal, kernel, threads, shared_bytes}];
  if (blocks > 0) return blocks;
  if (shared_bytes > 16 << 10) {  // with its static shared memory, a kernel may pass 48 KiB
    // This asks for the device's limit, since a concurrent call could lower a smaller request.
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, kernel), "loading a kernel");
    const int most = attribute_of(ordinal, cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                     static_cast<int>(compiled.sharedSizeBytes);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "reserving shared memory");
  }
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes), "sizing a grid");
  return blocks = std::max(each, 1) * attribute_of(ordinal, cudaDevAttrMultiProcessorCount);
}

void forget_kernels() { resident_blocks.clear(); }

int compute_capability(int ordinal) {
  return 10 * attribute_of(ordinal, cudaDevAttrComputeCapabilityMajor) +
         attribute_of(ordinal, cudaDevAttrComputeCapabilityMinor);
}

int shared_bytes_per_multiprocessor(int ordinal) {
  return attribute_of(ordinal, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
}

}  // namespace tessera::gpu
