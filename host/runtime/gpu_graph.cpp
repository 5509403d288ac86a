#include "host/runtime/gpu_graph.hpp"

#include <tessera/error.hpp>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/gpu.hpp"

namespace tessera::gpu {
namespace {

/// Diverts this thread's work to a capturing stream, until it is finished or destroyed.
class capture {
 public:
  explicit capture(CUstream_st* stream) : private_(make_stream()) {
    // The other modes forbid calls such as cudaMalloc, to this thread or to the caller's others as well.
    check(cudaStreamBeginCapture(private_.get(), cudaStreamCaptureModeRelaxed), "starting a capture");
    divert(stream, private_.get());
  }
  ~capture() {
    if (!finished_) ignore(cudaStreamEndCapture(private_.get(), &nodes_));
    divert(nullptr, nullptr);
    if (nodes_ != nullptr) cudaGraphDestroy(nodes_);
  }
  capture(const capture&) = delete;
  capture& operator=(const capture&) = delete;

  graph finish() {
    finished_ = true;
    divert(nullptr, nullptr);
    check(cudaStreamEndCapture(private_.get(), &nodes_), "ending a capture");
    cudaGraphExec_t ready = nullptr;
    check(cudaGraphInstantiateWithFlags(&ready, nodes_, 0), "making a graph");
    return {ready, cudaGraphExecDestroy};
  }

 private:
  std::shared_ptr<CUstream_st> private_;
  cudaGraph_t nodes_ = nullptr;
  bool finished_ = false;
};

}  // namespace

std::shared_ptr<void> pinned_results() {
  // The memory is the library's own, so a reset of the GPU can only unpin it.
  struct alignas(4096) pages {
    std::byte bytes[pinned_result_bytes];
    ~pages() { ignore(cudaHostUnregister(bytes)); }
  };
  thread_local const auto own = std::make_shared<pages>();
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, own.get()), "locating a pointer");
  if (attributes.type != cudaMemoryTypeHost)  // if pinning fails, pageable memory serves too
    ignore(cudaHostRegister(own.get(), pinned_result_bytes, cudaHostRegisterPortable));
  return own;
}

graph record(CUstream_st* stream, const std::function<void()>& queue_work) try {
  capture recording(stream);
  queue_work();
  return recording.finish();
} catch (const device_error&) {
  return nullptr;  // a fault of the work itself shows again when it is queued for real
}

void launch(const graph& work, CUstream_st* stream) {
  check(cudaGraphLaunch(work.get(), stream), "launching a graph");
}

}  // namespace tessera::gpu
