#include <tessera/mpi.hpp>

#include "host/comm/mpi_channel.hpp"
#include "host/comm/placement.hpp"

namespace tessera {

rank_group join_mpi(MPI_Comm communicator, const execution& how) {
  return place_processes(make_mpi_channel(communicator), how);
}

}  // namespace tessera
