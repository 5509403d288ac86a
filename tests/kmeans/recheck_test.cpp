// Data that a single frame would send to the exact path: equal centers, and tight clusters far apart.
#include <random>

#include "tests/kmeans/oracle.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

struct watched_fit {
  kmeans_model model;
  double rechecked;  ///< the share of the rows, in the last iteration
};

watched_fit watch(const matrix& points, kmeans_options options, const execution& how) {
  index_t rechecked = 0;
  options.on_progress = [&](const kmeans_progress& progress) {
    return (rechecked = progress.rechecked), true;
  };
  return {kmeans(points, options, how), static_cast<double>(rechecked) / static_cast<double>(points.rows())};
}

kmeans_options from_first_rows(const matrix& points, index_t k, int iterations) {
  return {.initial_centers = points.view().slice(0, k), .max_iterations = iterations, .tolerance = 0};
}

/// Lloyd's iterations by the oracle, for starts that leave no cluster empty.
void expect_oracles_run(const matrix& points, const kmeans_model& model,
                        const std::vector<double>& weights = {}) {
  const index_t k = model.centers.rows();
  const dtype type = model.centers.type();
  matrix centers = make_rows(type, k, points.columns(), [&](index_t i, index_t j) { return points(i, j); });
  for (int iteration = 0; iteration < model.iterations; ++iteration) {
    const std::vector<double> means =
        oracle::means(points, oracle::label(points, centers).labels, k, weights, type);
    centers = make_rows(type, k, points.columns(),
                        [&](index_t i, index_t j) { return means[i * points.columns() + j]; });
  }
  EXPECT_EQ(values_of(model.centers), values_of(centers));
  expect_exact(points, model, weights);
}

TEST(EqualCenters, LeaveTheScreen) {
  const matrix points = make_blobs({20'000, 1, dtype::uint8, 1, 20, 0, 128});
  const watched_fit fit = watch(points, from_first_rows(points, 600, 30), {device::cpu()});
  expect_exact(points, fit.model);
  EXPECT_EQ(fit.model.inertia, 0);
  EXPECT_EQ(fit.rechecked, 0);
}

// Streamed rows skip nothing, so they show whether a twin's bounds still hold once it parts.
TEST(EqualCenters, PartWhileScoresAreSkipped) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const matrix points = make_blobs({.rows = 8000, .columns = 2, .seed = seed});
    std::mt19937 random(seed);
    std::vector<index_t> rows(300);
    for (index_t& row : rows) row = static_cast<index_t>(random() % (seed == 1 ? 3 : 40 * seed));
    const matrix centers =
        make_rows(dtype::float32, 300, 2, [&](index_t i, index_t j) { return points(rows[i], j); });
    const kmeans_options options{.initial_centers = centers, .max_iterations = 40, .tolerance = 0};
    const kmeans_model model = kmeans(points, options, {device::cpu()});
    expect_exact(points, model);
    expect_same_bits(model, kmeans(points, options, {.device = device::cpu(), .memory = 200'000}));
  }
}

class FarClusters : public on_each_device {
 protected:
  static matrix tight(index_t rows, dtype type = dtype::float64, index_t columns = 12) {
    return make_blobs({rows, columns, type, 4, 1, 1e5});
  }
};
TESSERA_ON_EACH_DEVICE(FarClusters);

TEST_P(FarClusters, AreScreenedInTheirOwnFrames) {
  for (const dtype type : {dtype::float64, dtype::float32}) {
    const matrix points = tight(1500, type);
    const watched_fit fit = watch(points, from_first_rows(points, 24, 3), how());
    EXPECT_LT(fit.rechecked, 0.05);
    expect_oracles_run(points, fit.model);
  }
}

TEST_P(FarClusters, KeepTheirFramesBesideOutliers) {
  matrix points = tight(3300);
  for (const index_t row : {3, 700, 1500, 3299})
    points.values<double>()[row * 12] = row == 700 ? 1e30 : 1e3 * static_cast<double>(row);
  const watched_fit fit = watch(points, from_first_rows(points, 24, 2), how());
  EXPECT_LT(fit.rechecked, 0.05);
  expect_oracles_run(points, fit.model);
}

TEST_P(FarClusters, TakeTheirWeightsAndNormsAlong) {
  const matrix points = tight(1300);
  std::vector<double> weights(points.rows());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = 0.5 + static_cast<double>(i % 7);
  kmeans_options options = from_first_rows(points, 20, 2);
  options.weights = weights;
  expect_oracles_run(points, kmeans(points, options, how()), weights);

  options.metric = metric::cosine;
  const watched_fit fit = watch(points, options, how());
  EXPECT_LT(fit.rechecked, 0.05);
  expect_exact(points, fit.model, weights);
}

TEST(FarClustersOnTheCpu, AreGroupedOnlyWithinTheBudget) {
  const matrix points = make_blobs({60'000, 16, dtype::float32, 5, 1, 1e5});
  const kmeans_options options = from_first_rows(points, 100, 12);
  const auto within = [&](std::size_t memory) {
    return watch(points, options, {.device = device::cpu(), .memory = memory});
  };
  const watched_fit ample = within(0);
  const watched_fit full = within(3'300'000);  // the copy, labels and distances leave no room
  const watched_fit streamed = within(2'500'000);
  EXPECT_LT(ample.rechecked, 0.05);
  EXPECT_GT(full.rechecked, 0.9);
  EXPECT_LT(streamed.rechecked, 0.05);
  expect_same_bits(ample.model, full.model);
  expect_same_bits(ample.model, streamed.model);
}

TEST(FarClustersOnTheCpu, AreLabelledExactlyForRandomShapes) {
  std::mt19937 random(1);
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  for (unsigned trial = 0; trial < 25; ++trial) {
    SCOPED_TRACE(trial);
    const matrix points = make_blobs({between(512, 5000), between(1, 30), point_types[between(0, 1)],
                                      between(2, 12), 1, std::pow(10.0, between(2, 7)), 0, trial});
    expect_exact(points,
                 kmeans(points, {.k = between(2, 80), .max_iterations = 6, .restarts = 2}, {device::cpu()}));
  }
}

}  // namespace
}  // namespace tessera::testing
