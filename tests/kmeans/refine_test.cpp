#include <ranges>

#include "host/kmeans/seeding/merge.hpp"
#include "host/points/download.hpp"
#include "host/runtime/resolve.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

TEST(Refinement, FindsEveryBlobThatRandomSeedsMiss) {
  const matrix points = make_blobs({4000, 6, dtype::float32, 40, 0.02, 1});
  for (const metric measure : {metric::euclidean, metric::cosine})
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      kmeans_options options{.k = 40, .init = seeding::random, .seed = seed, .metric = measure};
      const kmeans_model refined = kmeans(points, options, on_cpu);
      expect_exact(points, refined);
      EXPECT_THAT(refined.sizes, ::testing::Each(100));
      options.refine = false;
      EXPECT_GT(kmeans(points, options, on_cpu).inertia, 2 * refined.inertia);
    }
}

TEST(Refinement, FindsSmallClustersBesideLargeOnes) {
  const matrix even = make_blobs({24'000, 30, dtype::float32, 20, 1, 1.5});
  std::vector<index_t> rows;  // every other blob keeps one row in twenty
  for (index_t row = 0; row < even.rows(); ++row)
    if (row % 2 == 0 || row / 20 % 20 == 0) rows.push_back(row);
  const matrix points =
      make_rows(dtype::float32, std::ssize(rows), 30, [&](index_t i, index_t j) { return even(rows[i], j); });
  const double from_truth = kmeans(points, {.initial_centers = points.view().slice(0, 20)}, on_cpu).inertia;
  for (std::uint64_t seed = 0; seed < 5; ++seed)
    EXPECT_LT(kmeans(points, {.k = 20, .seed = seed}, on_cpu).inertia, 1.001 * from_truth);
}

TEST(Refinement, LeavesGivenCentersAlone) {
  const matrix points = column_of({0, 1, 100, 101, 200, 201});
  const matrix poor = column_of({0, 1, 150});
  EXPECT_EQ(values_of(kmeans(points, {.initial_centers = poor}, on_cpu).centers),
            (std::vector<double>{0, 1, 150.5}));
}

TEST(Refinement, FollowsTheWeights) {
  // By count the best pair of centers is 0.5 and 25; the weights make it 20 and 30.
  const matrix points = column_of({0, 1, 20, 30});
  const std::vector<double> weights = {0x1p-20, 0x1p-20, 1, 1};
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    EXPECT_THAT(sorted_values_of(kmeans(points, {.k = 2, .seed = seed, .weights = weights}, on_cpu).centers),
                ::testing::ElementsAre(::testing::DoubleNear(20, 1e-3), 30));
}

class Merging : public on_each_device {};
TESSERA_ON_EACH_DEVICE(Merging);

TEST_P(Merging, PartnersAreTheCheapestByWardsFormula) {
  alone ranks;
  const job work(resolve(how(), nullptr), ranks);
  for (const int k : {2, 31, 75}) {
    // Small integers and equal weights in places make ties.
    const matrix points = make_blobs({k, 16, dtype::int8, 1, 1});
    weighted_centers centers{widened(work.queue, points), {}};
    std::vector<index_t> seekers;
    for (int center = 0; center < k; ++center) {
      centers.weights.push_back(center % 5 == 4 ? 3 : 1);
      if (center % 7 != 3) seekers.push_back(center);
    }
    const std::vector<kernels::merge_partner> found = cheapest_partners(work, centers, seekers);
    for (std::size_t i = 0; i < seekers.size(); ++i) {
      const index_t own = seekers[i];
      std::vector<double> costs(k, HUGE_VAL);
      for (int other = 0; other < k; ++other) {
        double squares = 0;
        for (int j = 0; j < 16; ++j) squares += std::pow(points(own, j) - points(other, j), 2);
        const double a = centers.weights[own];
        const double b = centers.weights[other];
        if (other != own) costs[other] = a * b / (a + b) * squares;
      }
      index_t difference = 1;  // of equals, the least in the bits of the number
      while ((own ^ difference) >= k || costs[own ^ difference] != std::ranges::min(costs)) ++difference;
      EXPECT_EQ(found[i].center, own ^ difference);
      EXPECT_EQ(found[i].cost, std::ranges::min(costs));
    }
  }
}

TEST(GpuMerging, ASearchInSeveralLaunchesFindsTheCpusPartners) {
  TESSERA_NEEDS_GPU();
  constexpr int k = 530;  // a launch takes 512 centers of this width
  constexpr int columns = 1024;
  const weighted_centers centers{widened(queue({device::cpu()}), make_blobs({k, columns, dtype::int8, 1, 1})),
                                 std::vector<double>(k, 1)};
  const auto seekers = std::views::iota(index_t{0}, index_t{k}) | std::ranges::to<std::vector>();
  const auto partners_on = [&](device where) {
    alone ranks;
    std::vector<std::pair<index_t, double>> partners;
    for (const auto& found :
         cheapest_partners(job(resolve({.device = where}, nullptr), ranks), centers, seekers))
      partners.emplace_back(found.center, found.cost);
    return partners;
  };
  const auto expected = partners_on(device::cpu());
  EXPECT_TRUE(std::ranges::any_of(expected, [](const auto& partner) { return partner.first >= 512; }));
  EXPECT_EQ(partners_on(device::cuda(0)), expected);
}

TEST_P(Merging, KeepsWeightAndMeansAndJoinsNoTwoGroups) {
  alone ranks;
  const job work(resolve(how(), nullptr), ranks);
  weighted_centers centers{{0, 1}, {}};
  for (int group = 0; group < 6; ++group)
    for (int member = 0; member <= 2 * group; ++member) {
      centers.centers.append(std::array{1000.0 * group + member});
      centers.weights.push_back(1);
    }
  merge_down(work, centers, 6, metric::euclidean);
  ASSERT_EQ(centers.size(), 6);
  for (int center = 0; center < 6; ++center)
    EXPECT_NEAR(centers[center][0], 1001 * (centers.weights[center] - 1) / 2, 1e-9);
  EXPECT_THAT(centers.weights, ::testing::UnorderedElementsAre(1, 3, 5, 7, 9, 11));
}

}  // namespace
}  // namespace tessera::testing
