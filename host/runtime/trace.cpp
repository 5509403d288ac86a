#include "host/runtime/trace.hpp"

#ifdef TESSERA_HAS_CUDA
#include <nvtx3/nvToolsExt.h>

#include "host/runtime/batched_launch.hpp"

namespace tessera {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("tessera");
  return handle;
}

}  // namespace

// Batched jobs take turns on one thread, and would close each other's ranges.
traced::traced(const char* phase) {
  if (batched_launch::current() != nullptr) return;
  nvtxEventAttributes_t range{.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = phase;
  nvtxDomainRangePushEx(domain(), &range);
}

traced::~traced() {
  if (batched_launch::current() == nullptr) nvtxDomainRangePop(domain());
}

}  // namespace tessera
#else
tessera::traced::traced(const char*) {}
tessera::traced::~traced() = default;
#endif
