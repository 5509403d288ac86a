#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

TEST(Bisecting, SplitsTheClusterWithTheMostRowsAndNotTheLargestError) {
  const matrix points = column_of({0, 0, 0, 1, 1, 1, 1000, 1100});
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    EXPECT_EQ(
        sorted_values_of(kmeans(points, {.k = 3, .method = method::bisecting, .seed = seed}, on_cpu).centers),
        (std::vector<double>{0, 1, 1050}));
}

TEST(Bisecting, CountsWeightsAndPassesOverClustersOfEqualRows) {
  const matrix points = column_of({0, 0, 0, 1, 1, 1, 1000, 1100});
  const std::vector<double> weights = {1, 1, 1, 1, 1, 1, 4, 4};
  EXPECT_EQ(sorted_values_of(
                kmeans(points, {.k = 3, .method = method::bisecting, .weights = weights}, on_cpu).centers),
            (std::vector<double>{0.5, 1000, 1100}));
  EXPECT_EQ(kmeans(points, {.k = 4, .method = method::bisecting}, on_cpu).inertia, 0);
}

TEST(Bisecting, FindsRareRowsThatASampleByWeightWouldMiss) {
  const matrix rare = make_rows(dtype::float32, 200'000, 16,
                                [](index_t i, index_t j) { return i % 3331 == 7 && j == i % 16 ? i : 0; });
  const kmeans_model model = kmeans(rare, {.k = 40, .method = method::bisecting}, on_cpu);
  EXPECT_THAT(model.sizes, ::testing::Each(::testing::Gt(0)));
  matrix far = make_blobs({200'000, 16});
  far.values<float>()[16 * 777] = 1e4F;
  EXPECT_THAT(kmeans(far, {.k = 8, .method = method::bisecting}, on_cpu).sizes, ::testing::Contains(1));
}

TEST(Bisecting, RecoversAHierarchy) {
  // Column j is bit j of the row's number, and far larger than the next.
  const matrix points = make_rows(dtype::float32, 64 * 200, 6,
                                  [](index_t i, index_t j) { return (i >> j & 1) << (2 * (6 - j)); });
  for (const index_t k : {2, 16, 64}) {
    const kmeans_model model = kmeans(points, {.k = k, .method = method::bisecting, .restarts = 3}, on_cpu);
    expect_exact(points, model);
    EXPECT_THAT(model.sizes, ::testing::Each(points.rows() / k));
  }
}

class LargeSplits : public on_each_device {};
TESSERA_ON_EACH_DEVICE(LargeSplits);

TEST_P(LargeSplits, GiveTheBitsOfOneThread) {
  const matrix points = make_blobs({1030, 2040, dtype::uint8, 3, 9, 30, 99});
  const kmeans_options options{
      .k = 2, .method = method::bisecting, .init = seeding::random, .max_iterations = 0};
  expect_same_bits(kmeans(points, options, how()), kmeans(points, options, {device::cpu(), 1}));
}

}  // namespace
}  // namespace tessera::testing
