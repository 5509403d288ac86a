// k-means inside an MPI simulation, on particles that never leave their GPUs.
//
//   mpirun -n 4 mpi_simulation [PARTICLES_A_RANK]
#include <cstdio>
#include <random>

#include <tessera/array/map.hpp>
#include <tessera/mpi.hpp>

/// A step of the simulation: along each axis, a particle rolls towards the well at -1 or at 1.
struct roll {
  TESSERA_HOST_DEVICE float operator()(float x) const { return x + 0.25F * (x - x * x * x); }
};

void simulate(const tessera::rank_group& ranks, tessera::index_t particles) {
  std::vector<float> start(3 * particles);
  std::mt19937 random(ranks.rank());
  for (float& x : start) x = std::uniform_real_distribution<float>(-1, 1)(random);
  auto positions = tessera::array<float>::from(start, {particles, 3}, ranks.how());

  tessera::kmeans_model model;
  for (int step = 1; step <= 30; ++step) {
    positions = map(positions, roll());
    if (step % 10 != 0) continue;
    // Any device pointer will do: matrix_view(pointer, rows, 3). Later calls start from the last centers.
    model = tessera::kmeans(ranks, positions.as_matrix(), {.k = 8, .initial_centers = model.centers});
    if (ranks.rank() == 0)
      std::printf("step %d: inertia %.6g on %d ranks, rank 0 on %s\n", step, model.inertia, ranks.size(),
                  to_string(model.device).c_str());
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    const tessera::rank_group ranks = tessera::join_mpi(MPI_COMM_WORLD);
    ranks.together([&] { simulate(ranks, argc > 1 ? std::stoll(argv[1]) : 1'000'000); });
  } catch (const std::exception& problem) {  // every rank gets here, so none is left waiting
    std::fprintf(stderr, "%s\n", problem.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
