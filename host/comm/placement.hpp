#pragma once
#include <tessera/ranks.hpp>

#include "host/comm/transport.hpp"

namespace tessera {

/// Gives each process of a job its device, threads and memory, as `join_mpi` describes.
void place(membership& member, const execution& how);
rank_group place_processes(std::unique_ptr<channel> hosts, const execution& how);

}  // namespace tessera
