#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

std::vector<double> seeds_of(const matrix& points, kmeans_options options) {
  options.max_iterations = 0;
  options.refine = false;
  return sorted_values_of(kmeans(points, options, on_cpu).centers);
}

TEST(Seeding, ChoosesDifferentRowsAndFollowsTheSeed) {
  const matrix points = make_rows(dtype::float32, 500, 1, [](index_t i, index_t) { return i; });
  for (const seeding method : {seeding::greedy, seeding::random}) {
    EXPECT_EQ(seeds_of(points, {.k = 500, .init = method}), values_of(points));
    EXPECT_EQ(seeds_of(points, {.k = 9, .init = method, .seed = 1}),
              seeds_of(points, {.k = 9, .init = method, .seed = 1}));
    EXPECT_NE(seeds_of(points, {.k = 9, .init = method, .seed = 1}),
              seeds_of(points, {.k = 9, .init = method, .seed = 2}));
  }
}

TEST(Seeding, RandomRowsAreEquallyLikely) {
  const matrix points = column_of({0, 1, 2, 3, 4, 5, 6, 7});
  std::vector<int> counts(8);
  for (std::uint64_t seed = 0; seed < 800; ++seed)
    for (const double row : seeds_of(points, {.k = 2, .init = seeding::random, .seed = seed}))
      ++counts[static_cast<int>(row)];
  EXPECT_THAT(counts, ::testing::Each(::testing::AllOf(::testing::Gt(150), ::testing::Lt(250))));
}

TEST(Seeding, TheFirstGreedySeedIsDrawnByWeight) {
  const std::vector<double> weights = {1, 0, 3};
  int heavy = 0;
  for (std::uint64_t seed = 0; seed < 800; ++seed)
    heavy += seeds_of(column_of({0, 5, 1}), {.k = 1, .seed = seed, .weights = weights}).front() == 1 ? 1 : 0;
  EXPECT_NEAR(heavy, 600, 50);
}

TEST(Seeding, GreedyGivesEachSeparateBlobACenter) {
  const matrix points = make_blobs({6000, 16, dtype::float32, 60, 0.01, 1});
  for (const seeding method : {seeding::greedy, seeding::parallel})
    for (std::uint64_t seed = 0; seed < 5; ++seed)
      EXPECT_THAT(kmeans(points, {.k = 60, .init = method, .refine = false, .seed = seed}, on_cpu).sizes,
                  ::testing::Each(100));
}

TEST(Seeding, HundredsOfWideBlobsGetACenterEachFromMergedCandidates) {
  const matrix points = make_blobs({12'000, 64, dtype::float32, 300, 0.01, 1});
  for (std::uint64_t seed = 0; seed < 3; ++seed)
    EXPECT_THAT(kmeans(points, {.k = 300, .refine = false, .seed = seed}, on_cpu).sizes, ::testing::Each(40));
}

TEST(Seeding, ASampleThatExceedsTheBudgetIsStreamed) {
  const matrix points = make_blobs({16'000, 200, dtype::float64, 50, 1, 0.4});
  const kmeans_options options{.k = 60, .max_iterations = 2};
  expect_same_bits(kmeans(points, options, {.device = device::cpu(), .memory = 2 << 20}),
                   kmeans(points, options, on_cpu));
}

TEST(Seeding, SmallFarClustersGetCentersThoughASampleWouldMissThem) {
  matrix points = make_blobs({300'000, 64, dtype::float32, 10, 0.01, 1});
  points.values<float>()[64 * 1234] = 1e30F;
  points.values<float>()[64 * 99'999] = 1e6F;
  for (const index_t row : {7, 150'000, 299'999}) std::fill_n(&points.values<float>()[64 * row], 64, -20.0F);
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    std::vector<index_t> sizes = kmeans(points, {.k = 13, .seed = seed, .max_iterations = 0}, on_cpu).sizes;
    std::ranges::sort(sizes);
    sizes.resize(4);
    EXPECT_THAT(sizes, ::testing::ElementsAre(1, 1, 3, ::testing::Gt(29'000)));
  }
}

}  // namespace
}  // namespace tessera::testing
