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

struct diversion {
  CUstream_st* from = nullptr;
  CUstream_st* to = nullptr;
};
thread_local diversion diverted;

int attribute_of(int ordinal, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, ordinal), "reading a GPU's properties");
  return value;
}

/// Diverts this thread's work to a capturing stream, until it is finished or destroyed.
class capture {
 public:
  explicit capture(CUstream_st* stream) : private_(make_stream()) {
    // The other modes forbid calls such as cudaMalloc, to this thread or to the caller's others as well.
    check(cudaStreamBeginCapture(private_.get(), cudaStreamCaptureModeRelaxed), "starting a capture");
    diverted = {stream, private_.get()};
  }
  ~capture() {
    if (diverted.to != nullptr && cudaStreamEndCapture(private_.get(), &nodes_) != cudaSuccess)
      cudaGetLastError();
    diverted = {};
    if (nodes_ != nullptr) cudaGraphDestroy(nodes_);
  }
  capture(const capture&) = delete;
  capture& operator=(const capture&) = delete;

  graph finish() {
    diverted = {};
    check(cudaStreamEndCapture(private_.get(), &nodes_), "ending a capture");
    cudaGraphExec_t ready = nullptr;
    check(cudaGraphInstantiateWithFlags(&ready, nodes_, 0), "making a graph");
    return {ready, cudaGraphExecDestroy};
  }

 private:
  std::shared_ptr<CUstream_st> private_;
  cudaGraph_t nodes_ = nullptr;
};

}  // namespace

int prepare_kernel(int ordinal, const void* kernel, int threads, std::size_t shared_bytes) {
  int& blocks = resident_blocks[{ordinal, kernel, threads, shared_bytes}];
  if (blocks > 0) return blocks;
  if (shared_bytes > 16 << 10) {  // with the kernel's own, that may pass the default 48 KiB
    // The device's limit and not this launch's need, which a concurrent call could lower.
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

std::shared_ptr<void> landing() {
  // The memory is the library's own, so a reset of the GPU can only unpin it.
  struct alignas(4096) pages {
    std::byte bytes[landing_bytes];
    ~pages() {
      if (cudaHostUnregister(bytes) != cudaSuccess) cudaGetLastError();
    }
  };
  thread_local const auto own = std::make_shared<pages>();
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, own.get()), "locating a pointer");
  if (attributes.type != cudaMemoryTypeHost)
    check(cudaHostRegister(own.get(), landing_bytes, cudaHostRegisterPortable), "pinning memory");
  return own;
}

graph record(CUstream_st* stream, const std::function<void()>& queue_work) try {
  capture recording(stream);
  queue_work();
  return recording.finish();
} catch (const device_error&) {
  return nullptr;  // a fault of the work itself shows again when it is queued for real
}

CUstream_st* destination(CUstream_st* stream) {
  return diverted.to != nullptr && stream == diverted.from ? diverted.to : stream;
}

void launch(const graph& work, CUstream_st* stream) {
  check(cudaGraphLaunch(work.get(), stream), "launching a graph");
}

}  // namespace tessera::gpu
