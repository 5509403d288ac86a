// The two kernels behind every array operation: a block for each tile, and a thread for each index.
// launch.hpp includes this under nvcc.
#pragma once
#include <tessera/array/launch.hpp>
#include <tessera/buffer.hpp>

// Without --expt-relaxed-constexpr, nvcc only warns of a call such as std::max, and its kernel gives garbage.
#if defined(__NVCC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#pragma nv_diag_error 20013, 20015
#endif

namespace tessera::detail {

inline constexpr index_t max_blocks = 0x7fffffff;

// Unless told that one resident block will do, ptxas spills registers to fit more.
template <class In, int Rank, class Out, int OutRank, class F>
__global__ void __launch_bounds__(max_team_size, 1)
    tiles_with_shared_scratch(const __grid_constant__ tile_layout job, index_t first,
                              const __grid_constant__ F f) {
  extern __shared__ __align__(64) std::byte tessera_scratch[];
  run_tile<In, Rank, Out, OutRank>(job, first + blockIdx.x, tessera_scratch, f);
}

template <class In, int Rank, class Out, int OutRank, class F>
__global__ void __launch_bounds__(max_team_size, 1)
    tiles_with_global_scratch(const __grid_constant__ tile_layout job, index_t first, std::byte* scratch,
                              const __grid_constant__ F f) {
  run_tile<In, Rank, Out, OutRank>(job, first + blockIdx.x, scratch + blockIdx.x * job.scratch_bytes, f);
}

template <class F>
__global__ void __launch_bounds__(max_team_size) indices(index_t count, const __grid_constant__ F f) {
  const index_t index = index_t{blockIdx.x} * max_team_size + threadIdx.x;
  if (index < count) f(index);
}

/// Returns null, or CUDA's words for the failure. Unlike `<<<>>>`, it leaves an earlier error to its owner.
template <class... Parameters, class... Arguments>
const char* launch_kernel(void (*kernel)(Parameters...), index_t blocks, int threads,
                          std::size_t shared_bytes, cudaStream_t stream, const Arguments&... arguments) {
  const cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), shared_bytes, stream, nullptr, 0};
  const cudaError_t status = cudaLaunchKernelEx(&config, kernel, arguments...);
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

/// Whether `bytes` fit in a block's shared memory beside the kernel's own. If so, lets it have them.
inline bool grant_shared_memory(const void* kernel, std::size_t bytes, int gpu) {
  int limit = 0;
  cudaFuncAttributes attributes = {};
  cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu);
  cudaFuncGetAttributes(&attributes, kernel);
  if (bytes + attributes.sharedSizeBytes > static_cast<std::size_t>(limit)) return false;
  // Always the most, so that two host threads that launch the same kernel cannot undercut each other.
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       limit - attributes.sharedSizeBytes);
  return true;
}

inline namespace TESSERA_COMPILER_NAMESPACE {

template <class In, int Rank, class Out, int OutRank, scratch_use Scratch = scratch_use::any, class F>
void run_tiles_on_gpu(const tile_job& job, const F& f) {
  with_gpu(job.how, [&] {
    const char* failure = nullptr;
    const auto kernel = tiles_with_shared_scratch<In, Rank, Out, OutRank, F>;
    if (Scratch == scratch_use::small || grant_shared_memory(reinterpret_cast<const void*>(kernel),
                                                             job.scratch_bytes, job.how.device.ordinal)) {
      for (index_t first = 0; first < job.count && failure == nullptr; first += max_blocks)
        failure = launch_kernel(kernel, least(job.count - first, max_blocks), job.team_size,
                                job.scratch_bytes, job.how.stream, job, first, f);
    } else if constexpr (Scratch == scratch_use::any) {
      constexpr std::size_t scratch_budget = std::size_t{256} << 20;
      const index_t wave = least(job.count, greatest<index_t>(scratch_budget / job.scratch_bytes, 1));
      const buffer scratch(wave * job.scratch_bytes, job.how);
      for (index_t first = 0; first < job.count && failure == nullptr; first += wave)
        failure = launch_kernel(tiles_with_global_scratch<In, Rank, Out, OutRank, F>,
                                least(job.count - first, wave), job.team_size, 0, job.how.stream, job, first,
                                scratch.as<std::byte>(), f);
    }
    return failure;
  });
}

template <class F>
void run_indices_on_gpu(const execution& how, index_t count, const F& f) {
  if (count == 0) return;
  with_gpu(how, [&] {
    return launch_kernel(indices<F>, (count + max_team_size - 1) / max_team_size, max_team_size, 0,
                         how.stream, count, f);
  });
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera::detail
