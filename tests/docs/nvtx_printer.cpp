// Stands in for a profiler: NVTX loads this library, which prints each range as "(name ... )".
#define NVTX_NO_IMPL
#include <cstdio>

#include <nvtx3/nvToolsExt.h>

namespace {

int push(nvtxDomainHandle_t /*domain*/, const nvtxEventAttributes_t* range) {
  return std::printf("(%s", range->message.ascii);
}

int pop(nvtxDomainHandle_t /*domain*/) { return std::printf(")"); }

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tables) {  // NOLINT: NVTX's name
  NvtxFunctionTable calls = nullptr;
  unsigned count = 0;
  static_cast<const NvtxExportTableCallbacks*>(tables(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &calls, &count);
  *calls[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *calls[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}
