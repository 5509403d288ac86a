// Runs long enough, on enough rows, for the CPU to reorder them and skip scores. Streamed rows skip nothing,
// so they are a second oracle: one wrong label in any pass would change the bits at the end.
#include <hwy/targets.h>
#include <rapidcheck.h>

#include "host/kmeans/lloyd.hpp"
#include "host/runtime/resolve.hpp"
#include "kernels/cpu/kmeans/skipping.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

void expect_same_with_and_without_skipping(const matrix& points, const kmeans_options& options) {
  const kmeans_model skipping = kmeans(points, options, {device::cpu()});
  expect_same_bits(skipping, kmeans(points, options, {.device = device::cpu(), .memory = 400'000}));
  expect_exact(points, skipping);
}

/// Rows near a curve, so that each has few rival centers and labels keep changing.
matrix along_a_curve(index_t rows, index_t columns, double noise, unsigned seed) {
  const matrix jitter = make_blobs({.rows = rows, .columns = columns + 1, .seed = seed});
  return make_rows(dtype::float32, rows, columns, [&](index_t i, index_t j) {
    return std::sin(jitter(i, columns) * static_cast<double>(1 + j % 3) + static_cast<double>(j)) +
           noise * jitter(i, j);
  });
}

bool starts_to_skip(const matrix& points, int k) {
  alone ranks;
  const job work(resolve({device::cpu()}, nullptr), ranks);
  memory_source source(points);
  const job_shape shape = shape_of_job(work, source);
  dataset data(work, source, shape, assigner::plan(work, shape, {.k = k}));
  data.validate_all();
  clustering clusters(
      data, checked_centers(work.queue, "", points.view().slice(0, k), dtype::float32, metric::euclidean),
      dtype::float32);
  double error = HUGE_VAL;
  standard_rules rules(0, error);
  run_lloyd(clusters, rules, 8);
  bool reordered = false;
  data.for_each({}, [&](const kernels::point_rows& rows) {
    reordered =
        static_cast<kernels::cpu::skip_state&>(**clusters.assigner().narrow_copy(rows).cache).order() !=
        nullptr;
  });
  return reordered;
}

TEST(Skipping, StartsOnlyWhereItPays) {
  EXPECT_TRUE(starts_to_skip(along_a_curve(7001, 24, 0.05, 1), 100));
  EXPECT_FALSE(starts_to_skip(make_blobs({20'000, 128}), 100));
}

TEST(Skipping, ChangesNoBitOnAnySimdTarget) {
  const matrix points = along_a_curve(7001, 24, 0.05, 1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    expect_same_with_and_without_skipping(
        points, {.k = 100, .init = seeding::random, .max_iterations = 25, .tolerance = 0});
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Skipping, SurvivesRestartsRefillsTiesAndOutliers) {
  matrix points = along_a_curve(9000, 16, 0.02, 2);
  for (const metric measure : {metric::euclidean, metric::cosine})
    expect_same_with_and_without_skipping(points,
                                          {.k = 150, .max_iterations = 30, .restarts = 3, .metric = measure});

  const matrix same = make_rows(dtype::float32, 128, 16, [](index_t, index_t) { return 0; });
  expect_same_with_and_without_skipping(points, {.initial_centers = same, .max_iterations = 40});

  const matrix grid = make_blobs({20'000, 3, dtype::int8, 1, 6});
  expect_same_with_and_without_skipping(grid, {.k = 200, .init = seeding::random, .tolerance = 0});

  for (const index_t row : {5, 4000, 8999}) points.values<float>()[row * 16] = row == 5 ? 1e30F : 9;
  expect_same_with_and_without_skipping(
      points, {.initial_centers = points.view().slice(0, 150), .max_iterations = 30});
}

TEST(Skipping, ChangesNoBitForRandomShapes) {
  EXPECT_TRUE(rc::check([] {
    const auto between = [](int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); };
    const matrix points =
        along_a_curve(between(6200, 7000), between(2, 20), between(0, 20) * 0.01, between(0, 1000));
    const kmeans_options options{
        .k = between(60, 200), .init = seeding::random, .max_iterations = 36, .tolerance = 0};
    if (!full_size && between(0, 10) > 0) return;
    RC_ASSERT(
        values_of(kmeans(points, options, {device::cpu(), 1}).centers) ==
        values_of(
            kmeans(points, options, {.device = device::cpu(), .threads = 1, .memory = 200'000}).centers));
  }));
}

}  // namespace
}  // namespace tessera::testing
