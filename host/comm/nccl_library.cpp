#include "host/comm/nccl_library.hpp"

#include <dlfcn.h>

#include <fmt/core.h>
#include <tessera/error.hpp>

#include "host/runtime/poll.hpp"

namespace tessera {

void* nccl_library::find(const char* name) {
  // A caller that links NCCL gets its own copy here, as its communicators require.
  void* const library = dlopen("libnccl.so.2", RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    throw device_error(fmt::format(
        "several GPUs need NCCL 2.18 or later ({}); install it, or name one GPU, as in cuda:0", dlerror()));
  return function;
}

const nccl_library& nccl() {
  static const nccl_library library;
  return library;
}

void check(ncclResult_t status, const char* doing, ncclComm_t communicator) {
  if (status == ncclInProgress && communicator != nullptr)
    poll_until([&] {
      check(nccl().ncclCommGetAsyncError(communicator, &status), doing);
      return status != ncclInProgress;
    });
  if (status == ncclSuccess) return;
  const std::string_view detail = nccl().ncclGetLastError(nullptr);
  throw device_error(fmt::format("NCCL failed while {}: {}{}{}", doing, nccl().ncclGetErrorString(status),
                                 detail.empty() ? "" : ": ", detail.substr(0, detail.find('\n'))));
}

}  // namespace tessera
