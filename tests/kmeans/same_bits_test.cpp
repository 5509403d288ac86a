// The second promise: hardware, threads and batches do not show in a result.
#include <hwy/targets.h>

#include "host/kmeans/fit.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

struct problem {
  matrix points;
  kmeans_options options;
  std::vector<double> weights = {};

  kmeans_model solve(const execution& how, index_t batch_rows = max_batch_rows) const {
    alone ranks;
    memory_source source(points, weights, batch_rows);
    return fit(job(resolve(how, nullptr), ranks), source, options);
  }
};

constexpr execution one_thread{.device = device::cpu(), .threads = 1};

/// Between them, these reach every kernel. `scale` multiplies the rows.
std::vector<problem> problems(index_t scale) {
  const auto weights = [](index_t rows) {
    std::vector<double> values = values_of(make_blobs({rows, 1, dtype::float64}));
    for (double& weight : values) weight = std::max(weight + 1, 0.0);
    return values;
  };
  const index_t rows = 700 * scale;
  matrix outlier = make_blobs({rows, 9, dtype::float64});
  outlier.values<double>()[40] = 1e30;
  return {
      {make_blobs({rows, 2, dtype::float64, 9, 1, 4}), {.k = 4, .restarts = 2}},
      {make_blobs({rows, 3, dtype::uint8, 1, 2, 0, 9}),
       {.k = 140, .init = seeding::random, .max_iterations = 4}},
      {make_blobs({rows, 7, dtype::float16}),
       {.k = 9, .max_iterations = 5, .metric = metric::cosine},
       weights(rows)},
      {make_blobs({rows, 35, dtype::float32, 12, 1, 1, 1e3}), {.k = 70, .seed = 5, .max_iterations = 5}},
      {make_blobs({rows, 20, dtype::float64}), {.k = 6, .tolerance = 0.05}, weights(rows)},
      {make_blobs({rows, 130, dtype::bfloat16}), {.k = 5, .max_iterations = 3, .metric = metric::cosine}},
      {make_blobs({rows, 10, dtype::int8, 4, 0.3, 5}),
       {.k = 30, .init = seeding::random, .max_iterations = 6}},
      {outlier, {.k = 8, .max_iterations = 3}},
  };
}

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

TEST_P(SameBitsAsOneThread, WhenSeedingTakesASample) {
  const problem wide{make_blobs({2100, 1030, dtype::uint8, 3, 9, 30, 99}), {.k = 2, .max_iterations = 1}};
  expect_same_bits(wide.solve(how(), 1500), wide.solve(one_thread));
}

}  // namespace
}  // namespace tessera::testing
