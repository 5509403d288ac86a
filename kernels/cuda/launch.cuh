// Launching a kernel on a queue.
#pragma once
#include <algorithm>

#include <cuda_runtime.h>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/queue.hpp"
#include "kernels/common/arithmetic.hpp"
#include "kernels/cuda/tuning.hpp"

namespace tessera::kernels::cuda {

inline int attribute_of(const queue& on, cudaDeviceAttr attribute) {
  int value = 0;
  gpu::check(cudaDeviceGetAttribute(&value, attribute, on.where().ordinal), "reading a GPU's properties");
  return value;
}

inline int compute_capability(const queue& on) {
  return 10 * attribute_of(on, cudaDevAttrComputeCapabilityMajor) +
         attribute_of(on, cudaDevAttrComputeCapabilityMinor);
}

struct launch_shape {
  index_t blocks;
  int threads = tuning::block_threads;
  std::size_t shared_bytes = 0;
};

/// A grid that fills the GPU, or has `threads` threads if that is fewer. Its kernel strides over the work.
inline launch_shape striding(const queue& on, index_t threads, std::size_t shared_bytes = 0) {
  const index_t most = attribute_of(on, cudaDevAttrMultiProcessorCount) * tuning::blocks_per_sm;
  return {std::min(ceil_div(threads, tuning::block_threads), most), tuning::block_threads, shared_bytes};
}

template <class... Parameters, class... Arguments>
void launch(const queue& on, launch_shape shape, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  if (shape.blocks == 0) return;
  if (shape.shared_bytes > 32 << 10) {
    // The device's limit and not this launch's need, which a concurrent call could lower.
    cudaFuncAttributes compiled{};
    gpu::check(cudaFuncGetAttributes(&compiled, kernel), "loading a kernel");
    const int most = attribute_of(on, cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                     static_cast<int>(compiled.sharedSizeBytes);
    gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
               "reserving shared memory");
  }
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(shape.blocks);
  config.blockDim = dim3(shape.threads);
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = on.stream();
  gpu::check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace tessera::kernels::cuda
