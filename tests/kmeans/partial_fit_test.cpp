#include <numeric>

#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

class PartialFit : public on_each_device {};
TESSERA_ON_EACH_DEVICE(PartialFit);

TEST_P(PartialFit, ACenterIsTheWeightedMeanOfAllThatItWasGiven) {
  kmeans_model model;
  partial_fit(model, column_of({0, 2, 100, 102}), {.k = 2}, how());
  const std::vector<double> weights = {2, 6};
  const matrix later = column_of({2, 100});
  partial_fit(model, later, {.weights = weights}, how());
  EXPECT_EQ(sorted_values_of(model.centers), (std::vector{1.5, 100.25}));
  EXPECT_THAT(model.weights, ::testing::UnorderedElementsAre(4, 8));
  EXPECT_EQ(model.iterations, 2);
  expect_exact(later, model, weights);
}

TEST_P(PartialFit, LaterRowsWithoutWeightOnlyGetLabels) {
  const std::vector<double> zeros(2);
  const matrix later = column_of({90, 7});
  kmeans_model model;
  expect_refusal([&] { partial_fit(model, later, {.k = 2, .weights = zeros}, how()); }, "every weight is 0");
  partial_fit(model, column_of({0, 2, 100, 102}), {.k = 2}, how());
  kmeans_model expected = model;
  expected.labels = {model.labels[3], model.labels[0]};
  partial_fit(model, later, {.weights = zeros}, how());
  expect_same_bits(model, expected);
  EXPECT_EQ(model.weights, expected.weights);
}

TEST_P(PartialFit, LightWeightsDoNotUnderflow) {
  const std::vector<double> weights(2, 0x1p-1000);
  kmeans_model model;
  partial_fit(model, column_of({0x1p-100, 0x10p-100}), {.k = 2, .weights = weights}, how());
  partial_fit(model, column_of({0x3p-100, 0x12p-100}), {.weights = weights}, how());
  EXPECT_EQ(sorted_values_of(model.centers), (std::vector{0x2p-100, 0x11p-100}));
  EXPECT_THAT(model.weights, ::testing::Each(0x2p-1000));
}

TEST_P(PartialFit, BlobsThatArriveOneAfterAnotherEachGetACenter) {
  const int count = on_gpu() ? 4 : 24;
  const matrix mixed = make_blobs({count * 200, 10, dtype::float32, count, 0.05, 1});
  const matrix sorted = make_rows(dtype::float32, mixed.rows(), 10,
                                  [&](index_t i, index_t j) { return mixed(i % 200 * count + i / 200, j); });
  kmeans_model model;
  kmeans_model on_one_thread;
  for (index_t first = 0; first < sorted.rows(); first += 100) {
    partial_fit(model, sorted.view().slice(first, 100), {.k = count}, how());
    partial_fit(on_one_thread, sorted.view().slice(first, 100), {.k = count}, {device::cpu(), 1});
  }
  expect_same_bits(model, on_one_thread);
  EXPECT_THAT(model.weights, ::testing::Each(200));
}

TEST(PartialFitOnCpu, FollowsRowsThatDrift) {
  const matrix ramp = make_rows(dtype::float32, 6000, 1, [](index_t i, index_t) { return i; });
  const double best = 6000 * 600.0 * 600 / 12;
  for (const index_t piece : {10, 100, 1000}) {
    kmeans_model model;
    for (index_t first = 0; first < 6000; first += piece)
      partial_fit(model, ramp.view().slice(first, piece), {.k = 10}, {device::cpu()});
    EXPECT_LT(kmeans(ramp, {.initial_centers = model.centers, .max_iterations = 0}, {device::cpu()}).inertia,
              (piece == 10 ? 2 : 1.5) * best)
        << piece;
  }
}

TEST(PartialFitOnCpu, StepsBelowFloat32sPrecisionAddUp) {
  kmeans_model model;
  partial_fit(model, column_of(std::vector(20'000, 1e6), dtype::float32), {.k = 1}, {device::cpu()});
  for (int call = 0; call < 200; ++call)
    partial_fit(model, column_of(std::vector(100, 1e6 + 5), dtype::float32), {}, {device::cpu()});
  EXPECT_NEAR(model.centers(0, 0), 1e6 + 2.5, 1e-6);
}

TEST_P(PartialFit, KeepsTheFirstScalingAndSurvivesBadRows) {
  kmeans_model model;
  partial_fit(model, column_of({0, 0, 10, 10}), {.k = 2, .standardize = true}, how());
  const kmeans_model before = model;
  expect_refusal([&] { partial_fit(model, column_of({1, HUGE_VAL}), {}, how()); }, "row 1, column 0");
  expect_refusal([&] { partial_fit(model, rows_of({{1, 2}}), {}, how()); }, "2 columns");
  expect_same_bits(model, before);
  partial_fit(model, column_of({10}), {}, how());
  EXPECT_EQ(sorted_values_of(model.centers), (std::vector<double>{-1, 1}));
  EXPECT_EQ(std::accumulate(model.weights.begin(), model.weights.end(), 0.0), 5);
}

}  // namespace
}  // namespace tessera::testing
