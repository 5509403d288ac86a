#pragma once
#include "host/comm/nccl_library.hpp"

namespace tessera::testing {

inline ncclUniqueId new_nccl_id() {
  ncclUniqueId id;
  check(nccl().ncclGetUniqueId(&id), "making an id");
  return id;
}

/// A communicator on the current GPU, as a user would have it.
struct callers_nccl {
  callers_nccl(const ncclUniqueId& id, int rank, int ranks) {
    ncclConfig_t blocking = NCCL_CONFIG_INITIALIZER;
    check(nccl().ncclCommInitRankConfig(&communicator, ranks, id, rank, &blocking), "connecting");
  }
  ~callers_nccl() { nccl().ncclCommAbort(communicator); }

  ncclComm_t communicator = nullptr;
};

}  // namespace tessera::testing
