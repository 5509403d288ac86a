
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

TEST(Standardize, LeavesRoundingNoiseAlone) {
  const auto fit = [](dtype type, double usual, double other) {
    const matrix points = make_rows(type, 8, 2, [=](index_t i, index_t j) {
      return j == 0 ? static_cast<double>(i < 4 ? i : i + 6) : i == 7 ? other : usual;
    });
    return kmeans(points, {.k = 2, .standardize = true}, on_cpu);
  };
  // The first column has the variance 26.25, and each half of it the squared error 5.
  constexpr double of_the_first_column = 10 / 26.25;
  for (const kmeans_model& model :
       {fit(dtype::float64, 0.3, 0.1 + 0.2), fit(dtype::float64, -1e-20, -1e-20 * (1 + 0x1p-50)),
        fit(dtype::float32, 1, 1 - 0x1p-23), fit(dtype::float16, 1, 1 + 0x1p-10)}) {
    EXPECT_NEAR(model.inertia, of_the_first_column, 1e-5);
    EXPECT_EQ(model.scaling.deviations[1], 1);
  }
  for (const kmeans_model& large :
       {fit(dtype::float64, 1e30, 1e30 * (1 + 0x1p-51)), fit(dtype::float32, 1e9, 1e9 + 64)})
    EXPECT_NEAR(large.inertia, of_the_first_column, 1e-5);

  // Small values, small differences in a wide type, and whole numbers are data.
  for (const auto& [type, usual, step] : {std::tuple{dtype::float64, 0x1p-70, 0x1p-70},
                                          {dtype::float64, 1, 0x1p-23},
                                          {dtype::float64, 1e15, 1},
                                          {dtype::float32, 1e7, 1},
                                          {dtype::uint8, 254, 1}})
    EXPECT_NEAR(fit(type, usual, usual + step).scaling.deviations[1] / step, std::sqrt(7) / 8, 1e-9) << usual;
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

TEST_P(Scaling, AModelsCentersAreNotMisreadAsInputUnits) {
  for (const auto& [scale, offset] : {std::pair{1.0, 1000.0}, {100, 0}, {0.01, 0}, {0.02, 0.5}}) {
    const matrix blobs = make_blobs({300, 3, dtype::float64, 6, 1, 8});
    const matrix points =
        make_rows(dtype::float64, 300, 3, [&](index_t i, index_t j) { return blobs(i, j) * scale + offset; });
    const kmeans_model model = kmeans(points, {.k = 6, .tolerance = 0, .standardize = true}, on_cpu);
    const auto from = [&](matrix_view start, int iterations) {
      return kmeans(points, {.initial_centers = start, .max_iterations = iterations, .standardize = true},
                    how());
    };
    expect_refusal([&] { from(model.centers, 0); }, "initial_centers: they suit the standardized rows");
    EXPECT_EQ(from(in_input_units(model.centers, model.scaling), 0).labels, model.labels);
    expect_exact(points, from(points.view().slice(0, 6), 5));
  }
  const matrix rough = column_of({0, 1});
  EXPECT_THAT(kmeans(column_of({0, 1, 10, 11}), {.initial_centers = rough, .standardize = true}, how()).sizes,
              ::testing::Each(2));
}

TEST_P(Scaling, ARowAtTheMeanIsSaidToBeZeroOnlyAfterStandardizing) {
  const matrix points = rows_of({{1, 1}, {2, 2}, {3, 3}});
  const std::string words = "points: row 1: the row is zero after standardizing";
  expect_refusal([&] { kmeans(points, {.k = 2, .metric = metric::cosine, .standardize = true}, how()); },
                 words);
  kmeans_model model =
      kmeans(rows_of({{1, 1}, {3, 3}}), {.k = 2, .metric = metric::cosine, .standardize = true}, how());
  expect_refusal([&] { predict(points, model, how()); }, words);
  expect_refusal([&] { partial_fit(model, points, {}, how()); }, words);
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
