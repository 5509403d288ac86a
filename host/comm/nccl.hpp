// Host code reaches NCCL through these calls. nccl_absent.cpp stands in when the build has no NCCL header.
#pragma once
#include <functional>
#include <memory>
#include <vector>

#include <tessera/rank_group.hpp>

#include "host/comm/transport.hpp"

namespace tessera {

/// Opens the library. Throws `device_error` if it is not installed, or is too old.
void require_nccl();

/// One rank makes the id, and all connect with it.
std::vector<std::byte> make_nccl_id();
/// Starts to connect; the transport's `check` waits for that. Whenever NCCL waits for other ranks, it calls
/// `poll`, which throws to give up.
std::unique_ptr<transport> connect_nccl(const std::vector<std::byte>& id, int rank, int ranks,
                                        const execution& how, const std::function<void()>& poll);

device device_of_nccl(ncclComm* callers);
/// A channel on a duplicate of `callers`, for jobs whose hosts have no other connection.
std::unique_ptr<channel> make_nccl_channel(ncclComm* callers, const execution& resolved,
                                           double patience_seconds);

}  // namespace tessera
