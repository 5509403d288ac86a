// What NCCL asks of its callers. These tests replace its functions, to make one rank slow or fail.
#include <atomic>
#include <thread>

#include "host/comm/nccl.hpp"
#include "tests/ranks/callers_nccl.hpp"
#include "tests/ranks/job.hpp"

namespace tessera::testing {
namespace {

using namespace std::chrono_literals;

std::optional<nccl_library> real;

class NcclRules : public Job {
 protected:
  void SetUp() override {
    Job::SetUp();
    if (!IsSkipped() && !HasFailure()) real = nccl();
  }
  void TearDown() override {
    if (real) nccl() = *real;
  }

  static void on_two_gpus(const rank_work& work) { run_on_each({device::gpus({0, 1})}, work); }

  static std::int64_t sum_of_ones(const rank_group& ranks, const std::function<void()>& once_queued = [] {}) {
    std::int64_t total = 0;
    ranks.together([&] {
      queue on(ranks.how());
      ranks.member().watch(on);
      const buffer value = on.upload(std::vector<std::int64_t>{1});
      ranks.member().all_reduce(on, value.as<std::int64_t>(), 1);
      once_queued();
      total = on.download(value.as<std::int64_t>(), 1).front();
    });
    return total;
  }
};
INSTANTIATE_TEST_SUITE_P(, NcclRules, ::testing::Values(launcher{"cuda2", 2, {}}), launcher_name);

TEST_P(NcclRules, NoThreadGoesOnUntilAllHaveLaunchedTheCollective) {
  static std::atomic<int> launched;
  nccl().ncclAllReduce = [](const void* from, void* to, std::size_t count, ncclDataType_t type,
                            ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
    if (operation == ncclSum && gpu::current() == 1) std::this_thread::sleep_for(200ms);
    launched += operation == ncclSum;
    return real->ncclAllReduce(from, to, count, type, operation, communicator, stream);
  };
  const rank_work work = [](const rank_group& ranks) {
    EXPECT_EQ(sum_of_ones(ranks, [] { EXPECT_EQ(launched, 2); }), 2);
  };

  launched = 0;
  on_two_gpus(work);
  launched = 0;
  on_two_gpus([&, id = new_nccl_id()](const rank_group& threads) {
    const callers_nccl own(id, threads.rank(), 2);
    work(join_nccl(own.communicator));
  });
}

TEST_P(NcclRules, ARankThatFailsToConnectLeavesNoneWaiting) {
  static int connecting;
  static std::atomic<int> aborts;
  aborts = 0;
  nccl().ncclCommInitRankConfig = [](ncclComm_t* made, int, ncclUniqueId, int rank, ncclConfig_t* config) {
    EXPECT_EQ(config->blocking, 0);
    if (rank == 1) return ncclSystemError;
    *made = reinterpret_cast<ncclComm_t>(&connecting);
    return ncclInProgress;
  };
  nccl().ncclCommGetAsyncError = [](ncclComm_t, ncclResult_t* state) {
    return *state = ncclInProgress, ncclSuccess;
  };
  nccl().ncclCommAbort = [](ncclComm_t) { return ++aborts, ncclSuccess; };
  expect_refusal<device_error>([] { on_two_gpus([](const rank_group& ranks) { sum_of_ones(ranks); }); },
                               "NCCL failed while connecting the GPUs");
  EXPECT_EQ(aborts, 1);
}

TEST_P(NcclRules, ACallThatIsStillInProgressIsWaitedFor) {
  static thread_local std::function<void()> deferred;
  nccl().ncclAllReduce = [](const void* from, void* to, std::size_t count, ncclDataType_t type,
                            ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
    deferred = [=] { real->ncclAllReduce(from, to, count, type, operation, communicator, stream); };
    return ncclInProgress;
  };
  nccl().ncclCommGetAsyncError = [](ncclComm_t communicator, ncclResult_t* state) {
    if (!deferred) return real->ncclCommGetAsyncError(communicator, state);
    std::exchange(deferred, nullptr)();
    return *state = ncclInProgress, ncclSuccess;
  };
  on_two_gpus(
      [](const rank_group& ranks) { EXPECT_EQ(sum_of_ones(ranks, [] { EXPECT_FALSE(deferred); }), 2); });
}

TEST_P(NcclRules, OnlyTheCallersThreadUsesItsOwnDefaultStream) {
  EXPECT_EQ(config_for(cudaStreamPerThread).blocking, 1);
  EXPECT_EQ(config_for(nullptr).blocking, 0);
}

TEST_P(NcclRules, AnOldReleaseIsRefusedByName) {
  nccl().ncclGetVersion = [](int* version) { return *version = NCCL_VERSION(2, 23, 4), ncclSuccess; };
  expect_refusal<device_error>([] { on_two_gpus([](const rank_group&) {}); },
                               "NCCL 2.24 or later (this is 2.23.4)");
}

}  // namespace
}  // namespace tessera::testing
