// NCCL is opened when first used: it is large, and a machine with one GPU need not have it.
#pragma once
#include <nccl.h>

#include <functional>

namespace tessera {

class nccl_library {
  static void* find(const char* name);

 public:
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared, not evaluated
#define TESSERA_NCCL_FUNCTION(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name))
  TESSERA_NCCL_FUNCTION(ncclGetVersion);
  TESSERA_NCCL_FUNCTION(ncclGetErrorString);
  TESSERA_NCCL_FUNCTION(ncclGetLastError);
  TESSERA_NCCL_FUNCTION(ncclGetUniqueId);
  TESSERA_NCCL_FUNCTION(ncclCommInitRankConfig);
  TESSERA_NCCL_FUNCTION(ncclCommSplit);
  TESSERA_NCCL_FUNCTION(ncclCommDestroy);
  TESSERA_NCCL_FUNCTION(ncclCommAbort);
  TESSERA_NCCL_FUNCTION(ncclCommGetAsyncError);
  TESSERA_NCCL_FUNCTION(ncclCommCount);
  TESSERA_NCCL_FUNCTION(ncclCommUserRank);
  TESSERA_NCCL_FUNCTION(ncclCommCuDevice);
  TESSERA_NCCL_FUNCTION(ncclGroupStart);
  TESSERA_NCCL_FUNCTION(ncclGroupEnd);
  TESSERA_NCCL_FUNCTION(ncclAllReduce);
  TESSERA_NCCL_FUNCTION(ncclReduceScatter);
  TESSERA_NCCL_FUNCTION(ncclAllGather);
  TESSERA_NCCL_FUNCTION(ncclSend);
  TESSERA_NCCL_FUNCTION(ncclRecv);
#undef TESSERA_NCCL_FUNCTION
};

/// Throws `device_error` if NCCL is missing. Tests replace its functions to plant faults.
nccl_library& nccl();

/// It makes a communicator non-blocking, which lets a rank abort while another has failed.
ncclConfig_t config_for(cudaStream_t stream);

/// Throws `device_error` unless `status` is success. If a non-blocking `communicator` is still at work, this
/// waits for its result, and meanwhile calls `poll`, which throws to give up.
void check(ncclResult_t status, const char* doing, ncclComm_t communicator = nullptr,
           const std::function<void()>& poll = {});

}  // namespace tessera
