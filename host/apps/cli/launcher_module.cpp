#include "host/apps/cli/launcher_module.hpp"

#include "host/comm/mpi_channel.hpp"

namespace {

std::unique_ptr<tessera::channel> start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return tessera::make_mpi_channel(MPI_COMM_WORLD);
}

void stop() { MPI_Finalize(); }

}  // namespace

extern "C" const tessera::cli::launcher_module tessera_launcher_module = {start, stop};
