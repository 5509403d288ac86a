#include "host/comm/nccl_library.hpp"

#include <dlfcn.h>

#include <tessera/error.hpp>

#include "host/comm/nccl.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/poll.hpp"

namespace tessera {
namespace {

[[noreturn]] void refuse(std::string_view found) {
  throw device_error(formatted(
      "several GPUs need NCCL 2.24 or later ({}); install it, or name one GPU, as in cuda:0", found));
}

}  // namespace

void* nccl_library::find(const char* name) {
  // A caller that links NCCL gets its own copy here, as its communicators require.
  void* const library = dlopen("libnccl.so.2", RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) refuse(dlerror());
  return function;
}

nccl_library& nccl() {
  static nccl_library library;
  return library;
}

// Before 2.24, threads of one process reach into each other's buffers, which a pool's memory does not allow.
void require_nccl() {
  int version = 0;
  check(nccl().ncclGetVersion(&version), "reading its version");
  if (version < NCCL_VERSION(2, 24, 0))
    refuse(formatted("this is {}.{}.{}", version / 10000, version / 100 % 100, version % 100));
}

ncclConfig_t config_for(cudaStream_t stream) {
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  // NCCL then launches from a thread of its own, to which this one handle would mean another stream.
  config.blocking = stream == cudaStreamPerThread ? 1 : 0;
  return config;
}

void check(ncclResult_t status, const char* doing, ncclComm_t communicator,
           const std::function<void()>& poll) {
  if (status == ncclInProgress && communicator != nullptr)
    poll_until([&] {
      check(nccl().ncclCommGetAsyncError(communicator, &status), doing);
      if (status == ncclInProgress && poll) poll();
      return status != ncclInProgress;
    });
  if (status == ncclSuccess) return;
  const std::string_view detail = nccl().ncclGetLastError(nullptr);
  throw device_error(formatted("NCCL failed while {}: {}{}{}", doing, nccl().ncclGetErrorString(status),
                               detail.empty() ? "" : ": ", detail.substr(0, detail.find('\n'))));
}

}  // namespace tessera
