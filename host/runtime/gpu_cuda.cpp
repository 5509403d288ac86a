#include <pthread.h>

#include <algorithm>

#include <tessera/error.hpp>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/gpu.hpp"
#include "host/runtime/gpu_launch.hpp"

namespace tessera::gpu {
namespace {

struct diversion {
  CUstream_st* from = nullptr;
  CUstream_st* to = nullptr;
};

thread_local diversion diverted;

/// CUDA does not work in a child whose parent had started it.
bool forked_after_cuda = false;

std::string version_text(int version) { return formatted("{}.{}", version / 1000, version % 1000 / 10); }

/// Without peer access, only a peer copy moves a pool's memory between GPUs, and it takes no pitch. So
/// strided rows are staged with their padding, some at a time, and then packed.
void copy_between_gpus(std::byte* to, int target, std::size_t to_pitch, const std::byte* from, int source,
                       std::size_t from_pitch, std::size_t width, std::size_t rows, CUstream_st* stream) {
  const auto send = [&](void* place, std::size_t row, std::size_t count) {
    check(cudaMemcpyPeerAsync(place, target, from + row * from_pitch, source,
                              (count - 1) * from_pitch + width, stream),
          "copying between GPUs");
  };
  if (rows == 1 || (to_pitch == width && from_pitch == width)) return send(to, 0, rows);

  const std::size_t step = target == current() ? std::min((16 << 20) / std::max(from_pitch, width), rows) : 1;
  if (step <= 1) {
    for (std::size_t row = 0; row < rows; ++row) send(to + row * to_pitch, row, 1);
    return;
  }
  const std::shared_ptr<void> staged(allocate(step * from_pitch, target, stream),
                                     [=](void* memory) { release(memory, target, stream); });
  for (std::size_t row = 0; row < rows; row += step) {
    const std::size_t count = std::min(step, rows - row);
    send(staged.get(), row, count);
    copy_rows(to + row * to_pitch, to_pitch, staged.get(), from_pitch, width, count, stream);
  }
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // reported here, so the caller's next check must not find it
  throw device_error(formatted("CUDA failed while {}: {}", doing, cudaGetErrorString(status)));
}

void ignore(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
}

int attribute_of(int ordinal, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, ordinal), "reading a GPU's properties");
  return value;
}

int count() {
  int gpus = 0;
  if (forked_after_cuda) return 0;
  if (const cudaError_t status = cudaGetDeviceCount(&gpus); status != cudaSuccess) {
    ignore(status);
    return 0;
  }
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { forked_after_cuda = true; });
  return gpus;
}

std::string why_absent() {
  if (forked_after_cuda) return "CUDA does not survive a fork; start this process with exec or spawn";
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  int gpus = 0;
  cudaGetDeviceCount(&gpus);
  const cudaError_t status = cudaGetLastError();
  return cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status);
}

bool driver_fails() {
  int driver = 0;
  int gpus = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  ignore(status);
  return driver != 0 && status != cudaSuccess && status != cudaErrorNoDevice;
}

std::string toolkit_version() { return version_text(CUDART_VERSION); }

bool is_recent(int ordinal) { return compute_capability(ordinal) >= 75; }

void require_runnable(device where) {
  if (!where.is_cuda() || runs_this_build(where.ordinal)) return;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  const gpu_info gpu = describe(where.ordinal);
  throw device_error(formatted(
      "cuda:{}: the {} is sm_{} with a driver for CUDA {}, but this build is for {} by CUDA {}", gpu.ordinal,
      gpu.name, gpu.compute_capability, version_text(driver), TESSERA_GPU_ARCHITECTURES, toolkit_version()));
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

std::shared_ptr<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, [](cudaStream_t owned) {
            ignore(cudaStreamSynchronize(owned));
            ignore(cudaStreamDestroy(owned));
          }};
}

void divert(CUstream_st* from, CUstream_st* to) { diverted = {from, to}; }

CUstream_st* destination(CUstream_st* stream) {
  return diverted.to != nullptr && stream == diverted.from ? diverted.to : stream;
}

void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t width,
               std::size_t rows, CUstream_st* stream) {
  stream = destination(stream);
  if (const device target = count() > 1 ? locate(to) : device::cpu(); target.is_cuda())
    if (const device source = locate(from); source.is_cuda() && source != target)
      return copy_between_gpus(static_cast<std::byte*>(to), target.ordinal, to_pitch,
                               static_cast<const std::byte*>(from), source.ordinal, from_pitch, width, rows,
                               stream);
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

void wait_for_device(device where) {
  const scope on(where);
  check(cudaDeviceSynchronize(), "running queued work");
}

bool idle(CUstream_st* stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  if (status != cudaErrorNotReady) check(status, "running queued work");
  return status == cudaSuccess;
}

}  // namespace tessera::gpu
