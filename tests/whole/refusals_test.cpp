// Bad arguments are refused with their place and cause.
#include <cmath>

#include "tests/whole/route.hpp"

namespace tessera::testing {
namespace {

class Refusals : public on_each_route {
 protected:
  static void expect_refused(matrix_view points, const kmeans_options& options, const std::string& words) {
    expect_refusal([&] { run(points, options); }, words);
  }
};
TESSERA_ON_EACH_ROUTE(Refusals);

TEST_P(Refusals, ValuesThatAreNotFiniteEvenInTheLastBatch) {
  const matrix good = make_blobs({4, 3});
  for (const float bad : {NAN, INFINITY, -INFINITY})
    for (const metric measure : {metric::euclidean, metric::cosine}) {
      matrix points = make_blobs({10'000, 3});
      points.values<float>().back() = bad;
      memory_source rows(points);
      callback_source batches(rows.shape(), [&](auto... wanted) { rows.read(wanted...); });
      expect_refusal(
          [&] {
            kmeans(batches, {.k = 2, .init = seeding::random, .refine = false, .metric = measure},
                   {.device = how().device, .memory = 200'000});
          },
          "points: row 9999, column 2");
      expect_refusal([&] { labels_of(points, good, how(), measure); }, "points: row 9999, column 2");
      expect_refusal([&] { labels_of(good, points, how(), measure); }, "centers: row 9999, column 2");
      expect_refused(good, {.initial_centers = points.view().slice(9998, 2), .metric = measure},
                     "initial_centers: row 1, column 2");
    }
}

TEST_P(Refusals, TheFirstBadValueIsTheOneNamed) {
  for (const dtype type : {dtype::float64, dtype::float16, dtype::bfloat16})
    expect_refused(
        make_rows(type, 20'000, 9, [](index_t i, index_t j) { return i >= 777 && j >= 5 ? NAN : 1; }),
        {.k = 2},
        GetParam().ranks.size() == 1 ? "row 777, column 5: nan" : "column 5: nan");  // any rank may be first
}

TEST_P(Refusals, ValuesWhoseSquaresCouldOverflow) {
  expect_refused(column_of({0, 1, -1e200}), {.k = 2}, "row 2, column 0: -1e+200 is beyond");
  expect_refused(column_of({0, 1}, dtype::float32), {.initial_centers = column_of({1e60})},
                 "does not fit the float32");
}

TEST_P(Refusals, ValuesWhoseSquaresAllUnderflow) {
  const matrix tiny = column_of({0, 1e-170, 9e-170, 1e-169});
  expect_refused(tiny, {.k = 2}, "no value reaches 1e-150");
  EXPECT_THAT(run(tiny, {.k = 2, .standardize = true}).sizes, ::testing::Each(2));
}

TEST_P(Refusals, RowsThatDifferOnlyWhereSquaresUnderflow) {
  const std::string words = "only in values below 1e-150, so distances would underflow";
  const matrix beside_ones = rows_of({{1e-200, 1}, {2e-200, 1}, {10e-200, 1}, {11e-200, 1}});
  expect_refused(beside_ones, {.k = 2}, words);
  expect_refused(beside_ones, {.k = 1, .last_k = 2}, words);
  EXPECT_THAT(run(beside_ones, {.k = 2, .metric = metric::manhattan}).sizes, ::testing::Each(2));

  const matrix beside_a_row = column_of({1e-200, 2e-200, 10e-200, 11e-200, 1});
  expect_refused(beside_a_row, {.k = 3}, words);
  EXPECT_THAT(run(beside_a_row, {.k = 2}).sizes, ::testing::UnorderedElementsAre(4, 1));
  expect_refusal([&] { labels_of(beside_a_row, column_of({1e-200, 1, 11e-200}), how()); },
                 "centers: rows 0 and 2 differ " + words);
}

TEST_P(Refusals, WeightsTooFarApartForAnyScale) {
  const std::vector<double> weights = {1e-300, 1e-300, 1e30};
  expect_refused(column_of({1e-60, 2e-60, 1}), {.initial_centers = column_of({0, 1}), .weights = weights},
                 "weights: those of cluster 0 are so far below the heaviest");
}

TEST_P(Refusals, KOutsideTheRowCount) {
  expect_refused(column_of({1, 2}), {.k = 8}, "k is 8, but must be from 1 to the number of rows, which is 2");
  expect_refused(column_of({1, 2}), {.k = 0}, "k is 0");
  expect_refused(matrix(dtype::float32, 0, 3), {.k = 1}, "the number of rows, which is 0");
}

TEST_P(Refusals, BadWeights) {
  const auto refused = [](const std::vector<double>& weights, const std::string& words) {
    expect_refused(column_of({1, 2, 3}), {.k = 2, .weights = weights}, words);
  };
  refused({-1, 2, 1}, "weights: row 0: the weight is -1");
  refused({0, 0, 0}, "weights: every weight is 0");
  refused({1, NAN, 1}, "weights: row 1: the weight is nan");
  refused({1, 1}, "weights: there are 2 values for 3 rows");
}

TEST_P(Refusals, AZeroVectorUnderCosine) {
  for (const dtype type : {dtype::float64, dtype::uint8})
    expect_refused(rows_of({{1, 0}, {0, 0}, {0, 1}}, type), {.k = 2, .metric = metric::cosine},
                   "points: row 1: the row is zero");
  expect_refusal([] { labels_of(rows_of({{1, 0}}), rows_of({{1, 1}, {0, 0}}), how(), metric::cosine); },
                 "centers: row 1: the row is zero");
}

TEST_P(Refusals, ShapesAndOptionsThatDoNotFit) {
  const matrix points = make_blobs({5, 2});
  std::vector<label_t> too_few(4);
  expect_refused(points, {.initial_centers = make_blobs({2, 3})},
                 "there are 3 columns, but the points have 2");
  expect_refused(points, {.k = 3, .initial_centers = make_blobs({2, 2})}, "there are 2 rows, but k is 3");
  expect_refused(points, {.initial_centers = points, .restarts = 2},
                 "restarts cannot go with initial_centers");
  expect_refused(points, {.k = 2, .max_iterations = -1}, "max_iterations is -1");
  expect_refused(points, {.k = 2, .tolerance = NAN}, "tolerance is nan");
  expect_refused(points, {.k = 2, .restarts = 0}, "restarts is 0");
  expect_refusal([&] { kmeans(points, {.k = 2, .labels_out = too_few}, how()); }, "4 values for 5 rows");
  expect_refused(matrix(dtype::int32, 5, 2), {.k = 2}, "the element type is int32");
  expect_refused(matrix(dtype::float32, 5, 0), {.k = 2}, "there are 0 columns");
  expect_refusal([&] { predict(points, points, too_few, {}, how()); }, "4 values for 5 rows");
  expect_refusal<device_error>([&] { kmeans(points, {.k = 2}, {device::cuda(999)}); }, "cuda:999");
}

}  // namespace
}  // namespace tessera::testing
