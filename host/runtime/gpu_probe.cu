// Tests whether a GPU can run this build. CUDA lists GPUs that it has no code for, so this loads a kernel.
#include <map>
#include <mutex>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/gpu.hpp"

namespace tessera::gpu {
namespace {

__global__ void probe_kernel() {}

bool means_no_code(cudaError_t status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
         status == cudaErrorUnsupportedPtxVersion || status == cudaErrorInvalidPtx ||
         status == cudaErrorJitCompilerNotFound || status == cudaErrorJitCompilationDisabled;
}

}  // namespace

bool runs_this_build(int ordinal) {
  if (!is_recent(ordinal)) return false;
  static std::mutex mutex;
  static std::map<int, bool> answers;
  if (const std::scoped_lock one_at_a_time(mutex); answers.contains(ordinal)) return answers[ordinal];

  // The lock is not held here, so that several GPUs can start at once.
  const scope on(device::cuda(ordinal));
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, probe_kernel);
  if (means_no_code(status))
    cudaGetLastError();
  else
    check(status, "starting a GPU");
  const std::scoped_lock one_at_a_time(mutex);
  return answers[ordinal] = status == cudaSuccess;
}

}  // namespace tessera::gpu
