// Ranks as MPI processes. Every process runs every test.
#include <csignal>

#include <tessera/mpi.hpp>

#include "host/comm/mpi_channel.hpp"
#include "tests/ranks/job.hpp"

#ifdef TESSERA_HAS_NCCL
#include "tests/ranks/callers_nccl.hpp"
#endif

namespace tessera::testing {
namespace {

int world(int (*ask)(MPI_Comm, int*)) {
  int answer = 0;
  ask(MPI_COMM_WORLD, &answer);
  return answer;
}

std::vector<launcher> launchers() {
  const execution cpu = {.device = device::cpu()};
  return {
      {"cpu", 0, [=](const rank_work& work) { work(join_mpi(MPI_COMM_WORLD, cpu)); }},
      // As counts beyond an int are cut.
      {"in_pieces", 0,
       [=](const rank_work& work) {
         const rank_group ranks = group_on(make_mpi_channel(MPI_COMM_WORLD, 1000));
         ranks.place(cpu);
         work(ranks);
       }},
#ifdef TESSERA_HAS_NCCL
      {"cuda", world(MPI_Comm_size),
       [](const rank_work& work) { work(join_mpi(MPI_COMM_WORLD, {.device = device::all_gpus()})); }},
#endif
  };
}

INSTANTIATE_TEST_SUITE_P(, Job, ::testing::ValuesIn(launchers()), launcher_name);

TEST(Mpi, AGroupKeepsToTheCallersCommunicatorAndLeavesItClean) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world(MPI_Comm_rank) % 2, 0, &half);
  const rank_group ranks = join_mpi(half, one_thread);
  const matrix own = column_of({world(MPI_Comm_rank) % 2 * 1.0});
  EXPECT_EQ(kmeans(ranks, own, {.k = 1}).centers(0, 0), own(0, 0));
  EXPECT_THROW(kmeans(ranks, own, {.k = 9}), input_error);
  int stray = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, half, &stray, MPI_STATUS_IGNORE);
  EXPECT_EQ(stray, 0);
  MPI_Comm_free(&half);
  expect_refusal([] { join_mpi(MPI_COMM_NULL); }, "is null");
}

TEST(Mpi, EachRankTakesAGpuOfItsOwn) {
  const int size = world(MPI_Comm_size);
  const bool enough = std::ssize(list_gpus()) >= size;
  EXPECT_EQ(join_mpi(MPI_COMM_WORLD).how().device,
            enough ? device::cuda(world(MPI_Comm_rank)) : device::cpu());
  if (enough && size > 1)
    expect_refusal<device_error>([] { join_mpi(MPI_COMM_WORLD, {.device = device::cuda(0)}); },
                                 "ranks would share cuda:0");
}

// Each of these ends a process, and so needs a launch of its own.

void cluster_until_rank_1_calls(const rank_group& ranks, void (*end)()) {
  const auto midway = [&](const kmeans_progress& progress) {
    if (ranks.rank() == 1 && progress.done == 2) end();
    return true;
  };
  kmeans(ranks, make_blobs({200, 3}), {.k = 9, .refine = false, .tolerance = 0, .on_progress = midway});
}

TEST(Ending, TheLauncherEndsAJobWhoseRankIsKilled) {
  cluster_until_rank_1_calls(join_mpi(MPI_COMM_WORLD), [] { std::raise(SIGKILL); });
  FAIL() << "the job went on without a rank";
}

#ifdef TESSERA_HAS_NCCL
TEST(Ending, NcclRanksSeeAProcessEnd) {
  if (list_gpus().size() < 2) GTEST_SKIP() << "needs 2 GPUs";
  const int rank = world(MPI_Comm_rank);
  ncclUniqueId id = new_nccl_id();
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  MPI_Finalize();  // so that the launcher does not step in
  const gpu::scope on(device::cuda(rank));
  const callers_nccl own(id, rank, 2);
  expect_refusal<rank_error>(
      [&] { cluster_until_rank_1_calls(join_nccl(own.communicator), [] { std::_Exit(0); }); },
      "rank 1 of 2 has ended or was killed");
}
#endif

}  // namespace
}  // namespace tessera::testing

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  ::testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  int finished = 0;
  MPI_Finalized(&finished);
  if (finished == 0) MPI_Finalize();
  return status;
}
