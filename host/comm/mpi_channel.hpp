#pragma once
#include <mpi.h>

#include <memory>

#include "host/comm/transport.hpp"

namespace tessera {

/// A channel on a duplicate of `callers`. MPI counts with an int, so no call of it gets more than
/// `max_bytes`.
std::unique_ptr<channel> make_mpi_channel(MPI_Comm callers, std::size_t max_bytes = std::size_t{1} << 30);

}  // namespace tessera
