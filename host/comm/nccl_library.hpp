// NCCL is opened when first used: it is large, and a machine with one GPU need not have it.
#pragma once
#include <nccl.h>

namespace tessera {

class nccl_library {
  static void* find(const char* name);

 public:
#define TESSERA_NCCL_FUNCTION(name) \
  decltype(&::name) const name = reinterpret_cast<decltype(&::name)>(find(#name))
  TESSERA_NCCL_FUNCTION(ncclGetErrorString);
  TESSERA_NCCL_FUNCTION(ncclGetLastError);
  TESSERA_NCCL_FUNCTION(ncclGetUniqueId);
  TESSERA_NCCL_FUNCTION(ncclCommInitRank);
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

/// Throws `device_error` if NCCL is missing or too old.
const nccl_library& nccl();

/// Throws `device_error` unless `status` is success. If a non-blocking `communicator` is still at work, this
/// waits for its result.
void check(ncclResult_t status, const char* doing, ncclComm_t communicator = nullptr);

}  // namespace tessera
