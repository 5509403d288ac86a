// Choosing k, and the table of all distances that its scores rest on.
#include "tests/kmeans/oracle.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

double apart(const matrix& a, index_t i, const matrix& b, index_t other) {
  double squares = 0;
  for (index_t j = 0; j < a.columns(); ++j) squares += std::pow(a(i, j) - b(other, j), 2);
  return std::sqrt(squares);
}

double silhouette_of(const matrix& points, const kmeans_model& model) {
  double total = 0;
  for (index_t i = 0; i < points.rows(); ++i) {
    const label_t own = model.labels[i];
    if (model.sizes[own] == 1) continue;
    std::vector<double> means(model.sizes.size());
    for (index_t other = 0; other < points.rows(); ++other) {
      const label_t theirs = model.labels[other];
      means[theirs] += apart(points, i, points, other) /
                       static_cast<double>(model.sizes[theirs] - (theirs == own ? 1 : 0));
    }
    const double within = std::exchange(means[own], HUGE_VAL);
    total += (std::ranges::min(means) - within) / std::max(std::ranges::min(means), within);
  }
  return total / static_cast<double>(points.rows());
}

double davies_bouldin_of(const matrix& points, const kmeans_model& model) {
  const index_t k = model.centers.rows();
  const std::vector<double> values = oracle::means(points, model.labels, k, {}, dtype::float64);
  const matrix means = make_rows(dtype::float64, k, points.columns(),
                                 [&](index_t i, index_t j) { return values[i * points.columns() + j]; });
  std::vector<double> widths(k);
  for (index_t i = 0; i < points.rows(); ++i)
    widths[model.labels[i]] +=
        apart(points, i, means, model.labels[i]) / static_cast<double>(model.sizes[model.labels[i]]);
  double total = 0;
  for (index_t a = 0; a < k; ++a) {
    double worst = 0;
    for (index_t b = 0; b < k; ++b)
      if (a != b) worst = std::max(worst, (widths[a] + widths[b]) / apart(means, a, means, b));
    total += worst;
  }
  return total / static_cast<double>(k);
}

class ChoosingK : public on_each_device {};
TESSERA_ON_EACH_DEVICE(ChoosingK);

TEST_P(ChoosingK, ScoresEachFitAsTheTextbookDoes) {
  matrix points = make_blobs({301, 5, dtype::float32, 4, 1, 6});
  points.values<float>()[0] += 14;
  const kmeans_model chosen = kmeans(points, {.k = 1, .last_k = 7, .max_iterations = 1}, how());
  ASSERT_EQ(chosen.tried.size(), 7U);
  EXPECT_TRUE(std::isnan(chosen.tried[0].silhouette) && std::isnan(chosen.tried[0].davies_bouldin));
  for (index_t k = 2; k <= 7; ++k) {
    kmeans_model alone = kmeans(points, {.k = k, .max_iterations = 1}, on_cpu);
    const k_scores& scores = chosen.tried[k - 1];
    EXPECT_EQ(scores.k, k);
    EXPECT_EQ(scores.inertia, alone.inertia);
    EXPECT_NEAR(scores.silhouette, silhouette_of(points, alone), 1e-12);
    EXPECT_NEAR(scores.davies_bouldin, davies_bouldin_of(points, alone), 1e-12);
    alone.tried = chosen.tried;
    if (k == std::ranges::max(std::span(chosen.tried).subspan(1), {}, &k_scores::silhouette).k)
      expect_same_bits(chosen, alone);
  }
}

TEST(ChoosingKOnASample, SuggestsTheNumberOfBlobs) {
  for (const metric measure : {metric::euclidean, metric::cosine, metric::manhattan})
    EXPECT_EQ(kmeans(make_blobs({20'000, 500, dtype::float32, 5, 1, 1}),
                     {.k = 4, .last_k = 6, .metric = measure}, on_cpu)
                  .centers.rows(),
              5);
}

TEST_P(ChoosingK, WeightsCountAsRepeatedRows) {
  const std::vector<double> values = {0, 1, 10, 20, 500};
  const std::vector<double> weights = {50, 3, 1, 20, 0};
  std::vector<double> repeated;
  for (std::size_t i = 0; i < values.size(); ++i)
    repeated.insert(repeated.end(), static_cast<int>(weights[i]), values[i]);
  const kmeans_model chosen = kmeans(column_of(values), {.k = 2, .last_k = 4, .weights = weights}, how());
  for (index_t k = 2; k <= 4; ++k) {
    kmeans_model alone = kmeans(column_of(values), {.k = k, .weights = weights}, on_cpu);
    alone = kmeans(column_of(repeated), {.initial_centers = alone.centers, .max_iterations = 0}, on_cpu);
    EXPECT_NEAR(chosen.tried[k - 2].silhouette, silhouette_of(column_of(repeated), alone), 1e-12);
    EXPECT_NEAR(chosen.tried[k - 2].davies_bouldin, davies_bouldin_of(column_of(repeated), alone), 1e-12);
  }
}

TEST(ChoosingKOnASample, HoldsEveryCluster) {
  const matrix points = make_rows(dtype::float64, 30'003, 1, [](index_t i, index_t) {
    return i < 30'000 ? static_cast<double>(i % 10) / 10 : static_cast<double>(i - 29'000);
  });
  for (const std::uint64_t seed : {1, 3, 5}) {
    const kmeans_model model = kmeans(points, {.k = 2, .last_k = 3, .seed = seed}, on_cpu);
    EXPECT_EQ(model.centers.rows(), 2);
    // The mean distance is 0.33 within the large cluster, and 1000.55 to the small one.
    EXPECT_NEAR(model.tried[0].silhouette, 1 - 0.33 / 1000.55, 1e-5);
  }
}

TEST(AllDistances, TakeRootsWhoseSquaresDoNotFit) {
  for (const auto& [type, unit] :
       {std::pair{dtype::float32, 0x1p70}, {dtype::float32, 0x1p-90}, {dtype::float64, 0x1p-700}}) {
    const matrix points = rows_of({{0, 0}, {3 * unit, 4 * unit}}, type);
    EXPECT_EQ(values_of(all_distances(points, points, {.squared = false})),
              (std::vector{0.0, 5 * unit, 5 * unit, 0.0}));
  }
}

TEST(AllDistances, AreThoseThatPredictReports) {
  const matrix centers = make_blobs({5, 11, dtype::float64, 1, 2, 0, 9, 2});
  for (const dtype type : point_types)
    for (int measure = 0; measure < 7; ++measure) {
      const matrix points = make_blobs({70, 11, type, 1, 2, 0, 9});
      const matrix found = all_distances(points, centers, {.metric = static_cast<metric>(measure)});
      for (index_t center = 0; center < 5; ++center) {
        const matrix one =
            make_rows(dtype::float64, 1, 11, [&](index_t, index_t j) { return centers(center, j); });
        const std::vector<double> expected =
            oracle::label(points, one, static_cast<metric>(measure)).distances;
        for (index_t row = 0; row < 70; ++row)
          ASSERT_EQ(found(row, center),
                    type == dtype::float64 ? expected[row] : static_cast<float>(expected[row]));
      }
    }
}

}  // namespace
}  // namespace tessera::testing
