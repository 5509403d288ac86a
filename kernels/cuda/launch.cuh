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
  /// The kernel strides over its work, so it gets no more blocks than the GPU holds at once.
  bool strides = false;
};

/// A grid that fills the GPU, or has `threads` threads if that is fewer.
inline launch_shape striding(index_t threads, std::size_t shared_bytes = 0) {
  return {ceil_div(threads, tuning::block_threads), tuning::block_threads, shared_bytes, true};
}

template <class... Parameters, class... Arguments>
void launch(const queue& on, launch_shape shape, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  if (shape.blocks == 0) return;
  if (shape.shared_bytes > 16 << 10) {  // with the kernel's own, that may pass the default 48 KiB
    // The device's limit and not this launch's need, which a concurrent call could lower.
    cudaFuncAttributes compiled{};
    gpu::check(cudaFuncGetAttributes(&compiled, kernel), "loading a kernel");
    const int most = attribute_of(on, cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                     static_cast<int>(compiled.sharedSizeBytes);
    gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
               "reserving shared memory");
  }
  if (shape.strides) {
    int resident = 0;
    gpu::check(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, shape.threads, shape.shared_bytes),
        "sizing a grid");
    shape.blocks = std::min<index_t>(
        shape.blocks, std::max(resident, 1) * attribute_of(on, cudaDevAttrMultiProcessorCount));
  }
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(shape.blocks);
  config.blockDim = dim3(shape.threads);
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = on.stream();
  gpu::check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace tessera::kernels::cuda
