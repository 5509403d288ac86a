#include <tessera/mpi.hpp>

#include "host/comm/mpi_channel.hpp"

namespace tessera {

rank_group join_mpi(MPI_Comm communicator, const execution& how) {
  rank_group ranks = group_on(make_mpi_channel(communicator));
  ranks.place(how);
  return ranks;
}

}  // namespace tessera
