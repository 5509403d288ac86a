// Making a GPU current without leaving a trace on the caller's thread, or a context on another GPU.
#include <future>
#include <map>
#include <mutex>

#include <cuda.h>

#include "host/runtime/cuda_check.hpp"
#include "host/runtime/gpu.hpp"

namespace tessera::gpu {
namespace {

/// The runtime cannot tell whether a thread has a context, or leave it without one.
struct context_calls {
  template <class Function>
  static Function find(const char* name) {
    void* address = nullptr;
    check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr),
          "finding a call of the driver");
    return reinterpret_cast<Function>(address);
  }

  decltype(&cuCtxGetCurrent) get = find<decltype(get)>("cuCtxGetCurrent");
  decltype(&cuCtxSetCurrent) set = find<decltype(set)>("cuCtxSetCurrent");
};

const context_calls& contexts() {
  static const context_calls calls;
  return calls;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  contexts().get(&context);
  return context;
}

/// Returns the runtime's context on a GPU. Another thread asks for it, since cudaSetDevice also sets the
/// device that a thread falls back on when it has no context, and nothing unsets that.
CUcontext primary_context(device gpu) {
  static std::mutex mutex;
  static auto& known = *new std::map<int, CUcontext>;  // a caller's static array may be freed after any map
  const std::scoped_lock one_at_a_time(mutex);
  CUcontext& context = known[gpu.ordinal];
  if (context == nullptr)
    context = std::async(std::launch::async, [gpu] {
                settle_on(gpu);
                return current_context();
              }).get();
  return context;
}

}  // namespace

scope::scope(device where) {
  if (!where.is_cuda() || current() == where.ordinal) return;
  CUctx_st* const before = current_context();
  contexts().set(primary_context(where));
  previous_ = before;
}

scope::~scope() {
  if (previous_) contexts().set(*previous_);
}

void settle_on(device where) {
  if (where.is_cuda()) check(cudaSetDevice(where.ordinal), "selecting a GPU");
}

}  // namespace tessera::gpu
