// Launching a kernel on a queue.
#pragma once
#include <algorithm>

#include <cuda_runtime.h>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/gpu_launch.hpp"
#include "host/runtime/queue.hpp"
#include "kernels/common/arithmetic.hpp"
#include "kernels/cuda/kmeans/tuning.hpp"

namespace tessera::kernels::cuda {

struct launch_shape {
  index_t blocks;
  int threads = tuning::block_threads;
  std::size_t shared_bytes = 0;
  /// The kernel strides over its work, so it gets no more blocks than the GPU holds at once.
  bool strides = false;
};

/// Returns a grid that fills the GPU, or has `threads` threads if that is fewer.
inline launch_shape striding(index_t threads, std::size_t shared_bytes = 0) {
  return {ceil_div(threads, tuning::block_threads), tuning::block_threads, shared_bytes, true};
}

template <class... Parameters, class... Arguments>
void launch(const queue& on, launch_shape shape, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  if (shape.blocks == 0) return;
  if (shape.strides || shape.shared_bytes > 0) {
    const int resident = gpu::prepare_kernel(on.where().ordinal, reinterpret_cast<const void*>(kernel),
                                             shape.threads, shape.shared_bytes);
    if (shape.strides) shape.blocks = std::min<index_t>(shape.blocks, resident);
  }
  const cudaLaunchConfig_t config{
      dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, gpu::destination(on.stream()), nullptr, 0};
  gpu::check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace tessera::kernels::cuda
