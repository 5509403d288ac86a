// Link `tessera::mpi` for this header.
#pragma once
#include <mpi.h>

#include <tessera/ranks.hpp>

namespace tessera {

/// Makes a group on a duplicate of `communicator`. All its ranks must call this. MPI is only ever called on
/// the thread that uses the group, and never with device memory: GPUs talk through NCCL.
///
/// Given several GPUs, the ranks of a node take one each, in order. By default they do so with all GPUs, or
/// else all run on the CPU if some rank would be left without one. Ranks on one node share its free memory,
/// and ranks that may use the same cores share those, unless `how` says otherwise.
rank_group join_mpi(MPI_Comm communicator, const execution& how = {});

}  // namespace tessera
