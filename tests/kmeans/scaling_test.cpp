
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

TEST(Standardize, FindsTheWeightedMeanAndDeviationAtAnyScale) {
  const matrix noise = make_blobs({3000, 5, dtype::float64});
  const matrix points = make_rows(dtype::float64, 3000, 5, [&](index_t i, index_t j) {
    const double columns[] = {1e12 + noise(i, j), 1e-200 * noise(i, j), 1e119 * noise(i, j), 7,
                              i == 5 ? 1e9 : noise(i, j)};
    return columns[j];
  });
  std::vector<double> weights(3000);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<double>(1 + i % 4);
  const column_scaling found =
      kmeans(points, {.k = 1, .standardize = true, .weights = weights}, on_cpu).scaling;
  for (index_t j = 0; j < 5; ++j) {
    long double total = 0;
    long double sum = 0;
    long double squares = 0;
    for (index_t i = 0; i < 3000; ++i)
      total += weights[i], sum += weights[i] * (static_cast<long double>(points(i, j)) - points(0, j));
    const long double mean = points(0, j) + sum / total;
    for (index_t i = 0; i < 3000; ++i) squares += weights[i] * (points(i, j) - mean) * (points(i, j) - mean);
    const auto deviation = static_cast<double>(squares > 0 ? std::sqrt(squares / total) : 1);
    EXPECT_NEAR(found.means[j], mean, 1e-14 * deviation + 3e-16 * std::abs(mean));
    EXPECT_NEAR(found.deviations[j], deviation, (j == 0 ? 1e-8 : 1e-14) * deviation);
  }
}

TEST(Standardize, RowsWithoutWeightDoNotCount) {
  const std::vector<double> weights = {1, 0, 1};
  const column_scaling found =
      kmeans(column_of({2, 1e9, 6}), {.k = 1, .standardize = true, .weights = weights}, on_cpu).scaling;
  EXPECT_EQ(found.means, std::vector{4.0});
  EXPECT_EQ(found.deviations, std::vector{2.0});
}

class Scaling : public on_each_device {};
TESSERA_ON_EACH_DEVICE(Scaling);

TEST_P(Scaling, IsAFitOfTheScaledRowsThatPredictRepeats) {
  for (const dtype type : point_types) {
    const matrix points = make_blobs({200, 3, type, 4, 2, 10, 50});
    kmeans_model model = kmeans(points, {.k = 4, .standardize = true}, how());
    expect_exact(points, model);
    EXPECT_EQ(predict(points, model, how()), model.labels);
    const matrix scaled = as_clustered(points, model);
    model.scaling = {};
    expect_same_bits(model, kmeans(scaled, {.k = 4}, on_cpu));
  }
}

TEST_P(Scaling, InitialCentersAreInTheRowsOwnUnits) {
  const matrix start = column_of({1000, 1010});
  const kmeans_model model = kmeans(
      column_of({1000, 1010}), {.initial_centers = start, .max_iterations = 0, .standardize = true}, how());
  EXPECT_EQ(values_of(model.centers), (std::vector<double>{-1, 1}));
}

TEST_P(Scaling, BadValuesAndScalingsAreRefused) {
  expect_refusal([] { kmeans(rows_of({{1, 2}, {3, std::nan("")}}), {.k = 1, .standardize = true}, how()); },
                 "row 1, column 1");
  const matrix points = column_of({1, 2});
  std::vector<label_t> labels(2);
  expect_refusal([&] { predict(points, points, labels, {.scaling = {{0}, {0}}}, how()); },
                 "scaling: column 0");
  expect_refusal([&] { predict(points, points, labels, {.scaling = {{0, 0}, {1, 1}}}, how()); }, "2 means");
}

}  // namespace
}  // namespace tessera::testing
