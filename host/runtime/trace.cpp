#include "host/runtime/trace.hpp"

#ifdef TESSERA_HAS_CUDA
#include <nvtx3/nvToolsExt.h>

namespace tessera {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("tessera");
  return handle;
}

}  // namespace

traced::traced(const char* phase) {
  nvtxEventAttributes_t range{.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  range.messageType = NVTX_MESSAGE_TYPE_ASCII;
  range.message.ascii = phase;
  nvtxDomainRangePushEx(domain(), &range);
}

traced::~traced() { nvtxDomainRangePop(domain()); }

}  // namespace tessera
#else
tessera::traced::traced(const char*) {}
tessera::traced::~traced() = default;
#endif
