// The second promise: hardware, threads and batches do not show in a result.
#include <hwy/targets.h>

#include "tests/kmeans/problems.hpp"

namespace tessera::testing {
namespace {

const execution one_thread{.device = device::cpu(), .threads = 1};

TEST(SameBits, OnAnyNumberOfThreads) {
  for (const problem& each : problems(12)) {
    const kmeans_model expected = each.solve(one_thread);
    expect_exact(each.points, expected, each.weights);
    for (const int threads : {2, 5}) expect_same_bits(each.solve({device::cpu(), threads}), expected);
  }
}

TEST(SameBits, OnEverySimdTarget) {
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (const problem& each : problems(1)) {
    const kmeans_model expected = each.solve(one_thread);
    for (const std::int64_t target : targets) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(describe_build().simd_target, hwy::TargetName(target));
      expect_same_bits(each.solve(one_thread), expected);
      hwy::SetSupportedTargetsForTest(0);
    }
  }
}

class SameBitsAsOneThread : public on_each_device {};
TESSERA_ON_EACH_DEVICE(SameBitsAsOneThread);

TEST_P(SameBitsAsOneThread, InOneBatch) {
  for (const problem& each : problems(1)) expect_same_bits(each.solve(how()), each.solve(one_thread));
}

TEST_P(SameBitsAsOneThread, InUnevenBatches) {
  for (const problem& each : problems(1)) expect_same_bits(each.solve(how(), 233), each.solve(one_thread));
}

TEST_P(SameBitsAsOneThread, StreamedFromACallbackUnderAnyBudget) {
  for (const problem& each : problems(on_gpu() ? 1 : 8)) {
    const kmeans_model expected = each.solve(one_thread);
    memory_source rows(each.points, each.weights);
    callback_source source(rows.shape(), [&](auto... wanted) { rows.read(wanted...); });
    // From the least that is accepted, where even the labels spill, up to where all but the values stay.
    const std::size_t least = least_memory(source, each.options, how());
    const std::size_t values = each.points.rows() * each.points.columns() * size_of(each.points.type());
    for (const std::size_t memory : {least, least + values / 2, least + values * 2}) {
      if (on_gpu() && memory == least + values / 2) continue;
      expect_same_bits(kmeans(source, each.options, {.device = GetParam(), .memory = memory}), expected);
    }
  }
}

TEST_P(SameBitsAsOneThread, WhenSeedingTakesASample) {
  const problem wide{make_blobs({1300, 260, dtype::uint8, 3, 9, 30, 99}),
                     {.k = 2, .refine = false, .max_iterations = 1}};
  expect_same_bits(wide.solve(how(), 900), wide.solve(one_thread));
}

}  // namespace
}  // namespace tessera::testing
