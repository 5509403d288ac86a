// The second promise: hardware, threads and batches do not show in a result.
#include <hwy/targets.h>

#include "host/kmeans/fit.hpp"
#include "host/runtime/resolve.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

struct problem {
  matrix points;
  kmeans_options options;
  std::vector<double> weights = {};

  kmeans_model solve(const execution& how, index_t batch_rows = 1 << 20) const {
    alone ranks;
    job work(resolve(how, nullptr), ranks);
    work.max_batch_rows = batch_rows;
    work.least_gpu_work = 0;
    memory_source source(points, weights);
    return fit(work, source, options);
  }
};

const execution one_thread{.device = device::cpu(), .threads = 1};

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
  std::vector<problem> all = {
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
      {make_blobs({rows, 12, dtype::float32, 20, 1, 3}),
       {.k = 9, .init = seeding::parallel, .max_iterations = 2},
       weights(rows)},
      {make_blobs({rows, 5, dtype::float32}), {.k = 5, .max_iterations = 3, .metric = metric::minkowski}},
      {make_blobs({rows, 19, dtype::float64}),
       {.k = 3, .max_iterations = 3, .metric = metric::tanimoto},
       weights(rows)},
      {outlier, {.k = 8, .max_iterations = 3}},
  };
  for (problem& each : all) each.options.refine = false;
  all.insert(
      all.end(),
      {{make_blobs({rows / 4, 9, dtype::float32, 5, 1, 2}), {.k = 4, .max_iterations = 1}, weights(rows / 4)},
       {make_blobs({rows * 3, 3, dtype::float16, 5, 1, 2}),
        {.k = 6, .method = method::minibatch, .init = seeding::random, .refine = false, .passes = 4},
        weights(rows * 3)},
       {make_blobs({rows, 6, dtype::int8, 5, 9, 20}),
        {.k = 7, .method = method::bisecting, .standardize = true}},
       {make_blobs({rows / 4, 4, dtype::float64, 3, 1, 6}),
        {.k = 2, .last_k = 4, .refine = false, .max_iterations = 2, .record_errors = true}}});
  return all;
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
