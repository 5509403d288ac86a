#include <fmt/core.h>
#include <tessera/error.hpp>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/gpu.hpp"
#include "host/runtime/gpu_launch.hpp"

namespace tessera::gpu {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // reported here, so the caller's next check must not find it
  throw device_error(fmt::format("CUDA failed while {}: {}", doing, cudaGetErrorString(status)));
}

int count() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) == cudaSuccess) return gpus;
  cudaGetLastError();
  return 0;
}

std::string why_absent() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  int gpus = 0;
  cudaGetDeviceCount(&gpus);
  const cudaError_t status = cudaGetLastError();
  return cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
}

std::string toolkit_version() {
  return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

gpu_info describe(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "reading a GPU's properties");
  return {ordinal, properties.name, properties.major * 10 + properties.minor, properties.totalGlobalMem};
}

std::string bus_id(int ordinal) {
  char id[32] = {};
  check(cudaDeviceGetPCIBusId(id, sizeof id, ordinal), "reading a GPU's address");
  return id;
}

device locate(const void* pointer) {
  if (pointer == nullptr || count() == 0) return device::cpu();
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "locating a pointer");
  const bool on_gpu = attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  return on_gpu ? device::cuda(attributes.device) : device::cpu();
}

int current() {
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "finding the current GPU");
  return ordinal;
}

std::size_t free_bytes(int ordinal) {
  const scope on(device::cuda(ordinal));
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "measuring free memory");
  return available;
}

scope::scope(device where) {
  if (!where.is_cuda()) return;
  const int before = current();
  if (before == where.ordinal) return;
  check(cudaSetDevice(where.ordinal), "selecting a GPU");
  previous_ = before;
}

scope::~scope() {
  if (previous_ >= 0) cudaSetDevice(previous_);
}

void* allocate(std::size_t bytes, int ordinal, CUstream_st* stream) {
  if (destination(stream) != stream) throw device_error("work that allocates cannot be replayed");
  const scope on(device::cuda(ordinal));
  void* memory = nullptr;
  const cudaError_t status = cudaMallocAsync(&memory, bytes, stream);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw memory_error(fmt::format("cuda:{}: {} more bytes are needed, and {} are free", ordinal, bytes,
                                   free_bytes(ordinal)));
  }
  check(status, "allocating memory");
  return memory;
}

void release(void* bytes, CUstream_st* stream) noexcept { cudaFreeAsync(bytes, stream); }

std::shared_ptr<void> allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  return {memory, cudaFreeHost};
}

std::shared_ptr<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, [](cudaStream_t owned) {
            cudaStreamSynchronize(owned);
            cudaStreamDestroy(owned);
          }};
}

void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
               std::size_t rows, CUstream_st* stream) {
  stream = destination(stream);
  const bool dense = rows == 1 || (to_pitch == width && from_pitch == width);
  check(dense ? cudaMemcpyAsync(to, from, width * rows, cudaMemcpyDefault, stream)
              : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, rows, cudaMemcpyDefault, stream),
        "copying memory");
}

void fill(void* to, int byte, std::size_t bytes, CUstream_st* stream) {
  check(cudaMemsetAsync(to, byte, bytes, destination(stream)), "filling memory");
}

// Waiting for work that is being recorded is an error, which ends the recording.
void wait(CUstream_st* stream) { check(cudaStreamSynchronize(destination(stream)), "running queued work"); }

bool idle(CUstream_st* stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  if (status != cudaErrorNotReady) check(status, "running queued work");
  return status == cudaSuccess;
}

}  // namespace tessera::gpu
