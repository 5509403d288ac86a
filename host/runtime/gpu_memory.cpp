// GPU memory and pinned memory.
#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>

#include <tessera/error.hpp>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/gpu.hpp"

namespace tessera::gpu {
namespace {

/// The pool keeps up to memory / kept_divisor bytes. CUDA's default pool releases everything at each wait,
/// and mapping it again takes longer than a small problem does.
constexpr std::uint64_t kept_divisor = 64;

cudaMemPool_t make_pool(int ordinal) {
  if (attribute_of(ordinal, cudaDevAttrMemoryPoolsSupported) == 0) return nullptr;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {.type = cudaMemLocationTypeDevice, .id = ordinal};
  std::uint64_t kept = describe(ordinal).memory_bytes / kept_divisor;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "making a memory pool");
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "making a memory pool");
  return pool;
}

/// Returns null on virtual GPUs that have no pools. A pool outlives a reset of its GPU.
cudaMemPool_t pool_of(int ordinal) {
  static std::mutex mutex;
  static auto& pools =
      *new std::map<int, cudaMemPool_t>;  // a caller's static array may be freed after any map
  const std::scoped_lock one_at_a_time(mutex);
  if (!pools.contains(ordinal)) pools[ordinal] = make_pool(ordinal);
  return pools[ordinal];
}

/// Returns what a pool holds in reserve, which the driver counts as used.
std::size_t idle_bytes(cudaMemPool_t pool) {
  if (pool == nullptr) return 0;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved), "measuring the pool");
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used), "measuring the pool");
  return reserved - std::min(used, reserved);
}

}  // namespace

std::size_t free_bytes(int ordinal) {
  const scope on(device::cuda(ordinal));
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "measuring free memory");
  return available + idle_bytes(pool_of(ordinal));
}

void* allocate(std::size_t bytes, int ordinal, CUstream_st* stream) {
  if (destination(stream) != stream) throw device_error("work that allocates cannot be replayed");
  const scope on(device::cuda(ordinal));
  void* memory = nullptr;
  CUmemPoolHandle_st* const pool = pool_of(ordinal);
  const cudaError_t status =
      pool != nullptr ? cudaMallocFromPoolAsync(&memory, bytes, pool, stream) : cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw memory_error(
        formatted("cuda:{}: {} more bytes are needed, and {} are free", ordinal, bytes, free_bytes(ordinal)));
  }
  check(status, "allocating memory");
  return memory;
}

void release(void* bytes, int ordinal, CUstream_st* stream) noexcept {
  ignore(pool_of(ordinal) != nullptr ? cudaFreeAsync(bytes, stream) : cudaFree(bytes));
}

std::shared_ptr<void> allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  return {memory, cudaFreeHost};
}

}  // namespace tessera::gpu
