// wgmma is the default on Hopper. If it is faulty there, it is caught and the plain kernel gives the result.
#include <tessera/ranks.hpp>

#include "host/comm/group_member.hpp"
#include "host/runtime/index_range.hpp"
#include "tests/gpu/planted_screen.hpp"
#include "tests/gpu/tuned.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

class GpuFallback : public with_scratch {
 protected:
  void SetUp() override {
    with_scratch::SetUp();
    TESSERA_NEEDS_GPU();
    if (list_gpus().front().compute_capability != 90) GTEST_SKIP() << "only Hopper has wgmma";
  }

  kmeans_model fit_on(const kernels::backend& steps, std::string_view tuning = "") const {
    alone ranks;
    job work(resolve({device::cuda()}, nullptr), ranks, steps);
    work.gpu_tuning = tuning;
    memory_source source(points);
    return fit(work, source, options);
  }

  static std::string kernel_of(const kernels::backend& steps, int columns = 20) {
    return steps.make_screened(queue({device::cuda()}), {.k = 200, .columns = columns})->kernel_name();
  }

  kmeans_model expected() const {
    return kmeans(points, {.initial_centers = start, .max_iterations = 2}, {device::cpu()});
  }

  const matrix points = make_blobs({400, 20});
  const matrix_view start = points.view().slice(0, 200);
  kmeans_options options{.initial_centers = start, .max_iterations = 2};
};

TEST_F(GpuFallback, ASoundKernelIsTheDefaultAndIsTestedOnce) {
  EXPECT_EQ(kernel_of(kernels::cuda::steps), "wgmma");
  const kernels::backend& steps = steps_with(screen_fault::none);
  expect_same_bits(fit_on(steps), expected());
  expect_same_bits(fit_on(steps), expected());
  EXPECT_EQ(self_test_launches(), 2);  // with and without skipping
  EXPECT_EQ(real_launches(), 6);

  EXPECT_EQ(kernel_of(steps, 64), "wgmma");
  EXPECT_EQ(self_test_launches(), 4);
}

TEST_F(GpuFallback, TheSelfTestKeepsAFaultyKernelFromRealRows) {
  for (const screen_fault fault :
       {screen_fault::idle, screen_fault::short_sighted, screen_fault::keeps_bounds}) {
    const kernels::backend& steps = steps_with(fault);
    expect_same_bits(fit_on(steps), expected());
    EXPECT_EQ(real_launches(), 0);
    EXPECT_EQ(kernel_of(steps), "wide (mma.sync), since wgmma failed a test on this GPU");
  }
}

TEST_F(GpuFallback, TheSpotCheckStartsTheFitAgainWithoutItsCheckpoint) {
  const kernels::backend& steps = steps_with(screen_fault::after_self_test);
  options.checkpoint = {.path = path("state"), .resume = true, .interval_seconds = 0};
  expect_same_bits(fit_on(steps), expected());
  EXPECT_EQ(real_launches(), 3);
  EXPECT_THAT(kernel_of(steps), ::testing::StartsWith("wide"));
}

TEST_F(GpuFallback, AKernelThatWasNamedIsNotReplaced) {
  for (const screen_fault fault : {screen_fault::idle, screen_fault::after_self_test})
    expect_refusal<device_error>([&] { fit_on(steps_with(fault), "wgmma"); },
                                 "wgmma failed a test on this GPU");
}

TEST_F(GpuFallback, AllRanksStartAgainIfOneIsWrong) {
  if (list_gpus().size() < 2) GTEST_SKIP() << "needs two GPUs";
  const kernels::backend& steps = steps_with(screen_fault::after_self_test, 1);
  const std::vector<double> centers = values_of(expected().centers);
  run_on_each({device::gpus({0, 1})}, [&](const rank_group& ranks) {
    const index_range rows = index_range::of(points.rows(), ranks.rank(), 2);
    memory_source source(points.view().slice(rows.first, rows.count));
    job work(ranks.how(), ranks.member(), steps);
    work.gpu_tuning = "";
    ranks.member().watch(work.queue);
    EXPECT_EQ(values_of(fit(work, source, options).centers), centers);
  });
  EXPECT_EQ(real_launches(), 3 + 3 + 3);
}

}  // namespace
}  // namespace tessera::testing
