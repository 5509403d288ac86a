// Each of two ranks holds one cluster.
#include <tessera/mpi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const double inertia = [] {
    const tessera::rank_group ranks = tessera::join_mpi(MPI_COMM_WORLD, {.device = tessera::device::cpu()});
    const std::vector<double> own = {100.0 * ranks.rank(), 100.0 * ranks.rank() + 2};
    return tessera::kmeans(ranks, tessera::matrix_view(own, 1), {.k = 2}).inertia;
  }();
  MPI_Finalize();
  return inertia == 4 ? 0 : 1;
}
