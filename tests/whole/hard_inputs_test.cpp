// Inputs on which k-means libraries commonly fail. They are scaled down for a simulated GPU.
#include <sys/mman.h>

#include <array>

#include <tessera/io.hpp>

#include "tests/whole/route.hpp"

namespace tessera::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;

class HardInputs : public on_each_route {
 protected:
  static void expect_result(const kmeans_model& model, const std::vector<double>& centers, double inertia) {
    EXPECT_EQ(sorted_values_of(model.centers), centers);
    EXPECT_EQ(model.inertia, inertia);
  }

  static matrix published(const std::string& name) {
    return read_table(test_data() / "clustering" / (name + ".txt")).values;
  }

  /// Zeros that take no memory until they are written.
  static matrix sparse_bytes(index_t rows, index_t columns) {
    const std::size_t bytes = rows * columns;
    void* zeros =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return {{zeros, [bytes](void* mapped) { munmap(mapped, bytes); }}, dtype::uint8, rows, columns};
  }

  static void expect_last_eight_rows_apart(index_t rows, index_t stride) {
    matrix points = sparse_bytes(rows, stride);
    std::ranges::fill(points.values<std::uint8_t>().last(8 * stride), 100);
    const matrix start = make_rows(dtype::uint8, 2, 128, [](index_t i, index_t) { return 100 * i; });
    const kmeans_model model =
        run({points.data(), dtype::uint8, rows, 128, stride}, {.initial_centers = start});
    EXPECT_THAT(model.sizes, ElementsAre(rows - 8, 8));
    EXPECT_THAT(std::vector(model.labels.end() - 8, model.labels.end()), Each(1));
    EXPECT_EQ(model.inertia, 0);
  }
};
TESSERA_ON_EACH_ROUTE(HardInputs);

TEST_P(HardInputs, ElementOffsetsBeyond32Bits) { expect_last_eight_rows_apart(1024 + 8, index_t{1} << 22); }

// Takes up to 14 GB; run it with --gtest_also_run_disabled_tests.
TEST_P(HardInputs, DISABLED_ElementCountsBeyond32Bits) {
  for (const int bits : {24, 25}) expect_last_eight_rows_apart((index_t{1} << bits) + 8, 128);
}

TEST_P(HardInputs, RowsTimesKBeyond32Bits) {
  const index_t rows = simulated() ? 2200 : 2'200'000;
  const matrix points =
      make_rows(dtype::float32, rows, 2, [](index_t i, index_t j) { return j == 0 ? i % 1000 : 0; });
  const kmeans_model model = run(points, {.initial_centers = points.view().slice(0, 1000)});
  for (index_t i = 0; i < rows; ++i) ASSERT_EQ(model.labels[i], i % 1000);
  EXPECT_EQ(model.inertia, 0);
}

TEST_P(HardInputs, EveryRowIsACenter) {
  const index_t rows = simulated() ? 2700 : full_size && (on_gpu() || GetParam().plain()) ? 270'000 : 27'000;
  const matrix points = make_rows(dtype::float32, rows, 1, [](index_t i, index_t) { return i; });
  const kmeans_model model = run(points, {.initial_centers = points, .max_iterations = 1});
  for (index_t i = 0; i < rows; ++i) ASSERT_EQ(model.labels[i], i);
  EXPECT_EQ(model.inertia, 0);
}

TEST_P(HardInputs, SeedingNeedsNoTableOfRowsByK) {
  const bool small = simulated() || !full_size || !GetParam().plain();
  const matrix points = make_blobs({small ? 2000 : 100'000, small ? 2 : 64});
  const index_t k = points.rows() / (small ? 2 : 10);
  // Less than such a table would take.
  const std::size_t memory = GetParam().ranks.size() * (small ? 7 << 20 : 512 << 20);
  for (const seeding init : {seeding::greedy, seeding::parallel, seeding::random}) {
    const kmeans_options options = {.k = k, .init = init, .refine = false, .max_iterations = 1};
    route limited = GetParam();
    limited.memory = memory;
    EXPECT_EQ(std::ranges::count(limited.fit(points, options).sizes, 0), 0);
  }
}

TEST_P(HardInputs, WideRows) {
  const std::vector<double> fills = {0, 1, 10, 11};
  for (const index_t columns : {1, 3, 17, 129, 4097, 65'537}) {
    const matrix points = make_rows(dtype::float32, 4, columns, [&](index_t i, index_t) { return fills[i]; });
    std::vector<double> centers(2 * columns, 10.5);
    std::fill_n(centers.begin(), columns, 0.5);
    expect_result(run(points, {.k = 2}), centers, static_cast<double>(columns));
  }
}

TEST_P(HardInputs, DistancesDoNotCancelFarFromTheOrigin) {
  constexpr double far = 1e6;
  expect_result(
      run(column_of({far, far + 1, far + 2, far + 10, far + 11, far + 12}, dtype::float32), {.k = 2}),
      {far + 1, far + 11}, 4);
  const matrix both =
      column_of({-far, 1 - far, 10 - far, 11 - far, far, far + 1, far + 10, far + 11}, dtype::float32);
  expect_result(run(both, {.initial_centers = {both.data(), dtype::float32, 4, 1, 2}}),
                {0.5 - far, 10.5 - far, far + 0.5, far + 10.5}, 2);
}

TEST_P(HardInputs, TotalsGrowPast2To24) {
  const index_t rows = index_t{1} << (simulated() ? 14 : full_size ? 25 : 20);
  const matrix points = make_rows(dtype::float32, rows, 1, [](index_t i, index_t) { return i % 2 * 2; });
  const kmeans_model model = run(points, {.k = 1});
  expect_result(model, {1}, static_cast<double>(rows));
  EXPECT_THAT(model.sizes, ElementsAre(rows));
}

TEST_P(HardInputs, SumsLeaveNarrowTypes) {
  const std::vector<double> values = {300, 302, 1000, 1002};
  expect_result(
      run(make_rows(dtype::float16, 4000, 1, [&](index_t i, index_t) { return values[i / 1000]; }), {.k = 2}),
      {301, 1001}, 4000);
  expect_result(run(column_of({0, 2, 253, 255}, dtype::uint8), {.k = 2}), {1, 254}, 4);
}

TEST_P(HardInputs, KAboveTheDistinctCount) {
  for (const seeding method : {seeding::greedy, seeding::parallel, seeding::random})
    for (const metric measure : {metric::euclidean, metric::cosine})
      for (const auto& [rows, distinct, k] : {std::array{300, 3, 5}, std::array{50, 1, 2}}) {
        const auto value = [n = distinct](index_t i, index_t j) { return j == 0 ? 1 + 4 * (i % n) : 3; };
        const matrix points = make_rows(dtype::float32, rows, 2, value);
        const kmeans_model model = run(points, {.k = k, .init = method, .metric = measure});
        expect_exact(points, model);
        EXPECT_TRUE(model.converged);
        EXPECT_LE(model.iterations, 4);
        EXPECT_LE(model.inertia, measure == metric::cosine ? 1e-12 : 0);
        EXPECT_EQ(k - std::ranges::count(model.sizes, 0), distinct);
      }
}

TEST_P(HardInputs, AnEmptyCenterMovesToAFarthestRow) {
  expect_result(run(column_of({0, 1, 2, 10, 11, 12}), {.initial_centers = column_of({1, 11, 1000})}),
                {0, 1.5, 11}, 2.5);
}

TEST_P(HardInputs, TheExtremesOfK) {
  const matrix points = rows_of({{1, 2}, {3, 6}, {8, 1}});
  for (const method way : {method::lloyd, method::minibatch, method::bisecting})
    for (const seeding init : {seeding::greedy, seeding::parallel, seeding::random}) {
      expect_result(run(points, {.k = 1, .method = way, .init = init}), {3, 4}, 40);
      expect_result(run(points, {.k = 3, .method = way, .init = init}), {1, 1, 2, 3, 6, 8}, 0);
    }
}

TEST_P(HardInputs, KAboveTheDistinctCountByTheOtherMethods) {
  const matrix points = make_rows(dtype::float32, simulated() ? 300 : 3000, 1,
                                  [](index_t i, index_t) { return 1 + 4 * (i % 3); });
  for (const method way : {method::minibatch, method::bisecting})
    for (const seeding init : {seeding::greedy, seeding::parallel, seeding::random}) {
      const kmeans_model model = run(points, {.k = 5, .method = way, .init = init});
      expect_exact(points, model);
      EXPECT_EQ(model.inertia, 0) << to_string(way) << static_cast<int>(init);
    }
}

TEST_P(HardInputs, AZeroToleranceStops) {
  TESSERA_NEEDS_TEST_DATA();
  const kmeans_model model =
      run(published("s4"), {.initial_centers = published("s4-gt"), .max_iterations = 3000, .tolerance = 0});
  EXPECT_TRUE(model.converged);
  EXPECT_LT(model.iterations, 100);
  EXPECT_NEAR(model.inertia, 1.570556948166e13, 10);
}

TEST_P(HardInputs, TheBestOfFortyStartsIsKept) {
  TESSERA_NEEDS_TEST_DATA();
  const matrix points = published("s3");
  const int starts = GetParam().streamed || (simulated() && !GetParam().plain()) ? 5 : 40;  // those are slow
  for (const metric measure : {metric::euclidean, metric::cosine}) {
    kmeans_options options = {.k = 15, .refine = false, .restarts = starts, .metric = measure};
    const kmeans_model best = run(points, options);
    expect_exact(points, best);
    for (const int fewer : {1, 5}) {
      options.restarts = fewer;
      EXPECT_LE(best.inertia, kmeans(points, options, {device::cpu()}).inertia);
    }
    if (measure == metric::euclidean && starts == 40) {
      EXPECT_NEAR(best.inertia, 1.688957e13, 1.688957e10);
    }
  }
}

TEST_P(HardInputs, ARowWithoutWeightIsNeverACenter) {
  const matrix points = column_of({0, 1, 10, 11, 1000});
  const std::vector<double> weights = {1, 1, 1, 1, 0};
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const kmeans_model model = run(points, {.k = 2, .seed = seed, .weights = weights});
    expect_result(model, {0.5, 10.5}, 1);
    EXPECT_EQ(model.labels[4], model.labels[3]);
    for (const seeding method : {seeding::greedy, seeding::parallel, seeding::random})
      EXPECT_EQ(
          sorted_values_of(
              run(points, {.k = 5, .init = method, .seed = seed, .max_iterations = 0, .weights = weights})
                  .centers)
              .back(),
          11);
  }
  expect_result(run(points, {.initial_centers = column_of({5, 900}), .weights = weights}), {0.5, 10.5}, 1);
}

TEST_P(HardInputs, LightWeightsTimesSmallValuesDoNotUnderflow) {
  constexpr double unit = 0x1p-100;
  const matrix points = column_of({unit, 2 * unit, 10 * unit, 11 * unit});
  for (const double weight : {0x1p-1000, 0x1p-1074, 0x1p-850})
    for (const method way : {method::lloyd, method::bisecting}) {
      const std::vector<double> weights(4, weight);
      const kmeans_model model = run(points, {.k = 2, .method = way, .weights = weights});
      expect_result(model, {1.5 * unit, 10.5 * unit}, weight * unit * unit);
      EXPECT_THAT(model.weights, Each(2 * weight));
    }
  const std::vector<double> mixed = {0x1p-1000, 0x1p-1000, 1, 1};
  expect_result(run(points, {.initial_centers = column_of({0, 12 * unit}), .weights = mixed}),
                {1.5 * unit, 10.5 * unit}, unit * unit / 2);
}

TEST_P(HardInputs, OppositeDirectionsLeaveAFiniteCenter) {
  const kmeans_model model = run(rows_of({{1, 0}, {-1, 0}}), {.k = 1, .metric = metric::cosine});
  EXPECT_EQ(std::abs(model.centers(0, 0)), 1);
  EXPECT_EQ(model.inertia, 2);
}

TEST_P(HardInputs, LongRowsDoNotDominateACosineCenter) {
  const kmeans_model model = run(rows_of({{100, 0}, {0, 1}}), {.k = 1, .metric = metric::cosine});
  EXPECT_THAT(values_of(model.centers), Each(DoubleNear(0.707107, 1e-6)));
  EXPECT_NEAR(model.inertia, 0.585786, 1e-6);
}

TEST_P(HardInputs, LabelsBelongToTheReturnedCenters) {
  const matrix points = column_of({0, 2, 3, 10, 11});
  const kmeans_model model = run(points, {.initial_centers = column_of({0, 2}), .max_iterations = 1});
  expect_result(model, {0, 6.5}, 45.5);
  EXPECT_THAT(model.labels, ElementsAre(0, 0, 0, 1, 1));
  EXPECT_FALSE(model.converged);
  EXPECT_EQ(predict(points, model, how()), model.labels);
}

TEST_P(HardInputs, ManyTiesAndRestartsOnAnyThreads) {
  const matrix points = make_rows(dtype::float32, simulated() ? 3000 : 100'000, 2,
                                  [](index_t i, index_t j) { return i % (j == 0 ? 37 : 101); });
  const kmeans_options options{.k = 12, .seed = 3, .restarts = 3};
  const kmeans_model model = run(points, options);
  for (const int threads : {1, 2, 3, 8})
    expect_same_bits(kmeans(points, options, {device::cpu(), threads}), model);
  EXPECT_THAT(labels_of(column_of({5}), column_of({4, 6}), how()), ElementsAre(0));
}

}  // namespace
}  // namespace tessera::testing
