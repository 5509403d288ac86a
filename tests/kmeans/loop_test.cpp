// The loop: means, weights, stopping, restarts and progress.
#include "tests/kmeans/oracle.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

class Loop : public on_each_device {};
TESSERA_ON_EACH_DEVICE(Loop);

TEST_P(Loop, EachUpdateIsTheCorrectlyRoundedMean) {
  for (const dtype type : {dtype::float64, dtype::float32})
    for (const index_t columns :
         {3, 19, 700})  // the last has too many sums for a copy in each thread or block
      for (const bool weighted : {false, true}) {
        const matrix points = make_blobs({columns < 100 ? 900 : 200, columns, type});
        std::vector<double> weights;
        if (weighted) weights = values_of(make_blobs({points.rows(), 1, dtype::float64, 1, 1, 0, 9}));
        kmeans_options options{.initial_centers = points.view().slice(0, 24),
                               .max_iterations = 2,
                               .tolerance = 0,
                               .weights = weights};
        const kmeans_model before = kmeans(points, options, how());
        options.max_iterations = 3;
        EXPECT_EQ(values_of(kmeans(points, options, how()).centers),
                  oracle::means(points, before.labels, 24, weights, type));
      }
}

TEST_P(Loop, SumsLoseNothingToCancellation) {
  for (const index_t columns : {1, 9}) {
    const std::vector<double> values = {1e100, 3e-200, -1e100};
    const matrix points =
        make_rows(dtype::float64, 3, columns, [&](index_t i, index_t) { return values[i]; });
    EXPECT_EQ(kmeans(points, {.k = 1}, how()).centers(0, 0), 3e-200 / 3);
  }
}

TEST_P(Loop, WholeWeightsEqualRepeatedRows) {
  const matrix points = make_blobs({200, 11, dtype::float64});
  std::vector<double> weights;
  std::vector<index_t> repeats;
  for (index_t i = 0; i < points.rows(); ++i) {
    weights.push_back(static_cast<double>(i % 4));
    repeats.insert(repeats.end(), i % 4, i);
  }
  const matrix repeated = make_rows(dtype::float64, std::ssize(repeats), 11,
                                    [&](index_t i, index_t j) { return points(repeats[i], j); });
  const matrix_view start = points.view().slice(1, 3);
  EXPECT_EQ(
      values_of(
          kmeans(points, {.initial_centers = start, .tolerance = 0, .weights = weights}, how()).centers),
      values_of(kmeans(repeated, {.initial_centers = start, .tolerance = 0}, how()).centers));
}

TEST_P(Loop, StopsAtTheFirstIterationThatMeetsTheRule) {
  constexpr double tolerance = 0.03;
  const matrix points = make_blobs({1500, 2, dtype::float64});
  const auto run = [&](int iterations, double share) {
    return kmeans(
        points,
        {.initial_centers = points.view().slice(0, 8), .max_iterations = iterations, .tolerance = share},
        how());
  };
  int expected = 0;
  kmeans_model before = run(0, 0);
  for (bool met = false; !met;) {
    const kmeans_model after = run(++expected, 0);
    double moved = 0;
    double gain = before.inertia;
    for (index_t i = 0; i < points.rows(); ++i) {
      moved += before.labels[i] != after.labels[i] ? 1 : 0;
      for (index_t j = 0; j < 2; ++j) gain -= std::pow(points(i, j) - after.centers(before.labels[i], j), 2);
    }
    met = moved <= tolerance * 1500 && gain < tolerance / 10 * after.inertia;
    before = after;
  }
  const kmeans_model model = run(300, tolerance);
  EXPECT_TRUE(model.converged);
  EXPECT_EQ(model.iterations, expected);
  EXPECT_LT(expected, run(300, 0).iterations);
}

TEST_P(Loop, RefillsManyEmptyClusters) {
  const matrix points = make_blobs({300, 10});
  const matrix same = make_rows(dtype::float32, 20, 10, [](index_t, index_t) { return 0; });
  const kmeans_model model = kmeans(points, {.initial_centers = same}, how());
  EXPECT_THAT(model.sizes, ::testing::Each(::testing::Gt(0)));
  EXPECT_TRUE(model.converged);
  expect_exact(points, model);
}

TEST_P(Loop, MoreRestartsNeverEndWorse) {
  const matrix points = make_blobs({400, 2, dtype::float32, 12, 1, 9});
  std::vector<double> errors;
  for (int restarts = 1; restarts <= 6; ++restarts) {
    const kmeans_model model =
        kmeans(points, {.k = 12, .init = seeding::random, .refine = false, .restarts = restarts}, how());
    expect_exact(points, model);
    errors.push_back(model.inertia);
  }
  EXPECT_TRUE(std::ranges::is_sorted(errors, std::greater()));
  EXPECT_LT(errors.back(), errors.front());
}

TEST_P(Loop, ReportsProgressAndCanBeCancelledAtEachReport) {
  const matrix points = make_blobs({200, 10});
  std::vector<kmeans_progress> reports;
  std::size_t allowed = SIZE_MAX;
  const kmeans_options options{
      .k = 33, .max_iterations = 2, .tolerance = 0, .on_progress = [&](const kmeans_progress& progress) {
        reports.push_back(progress);
        return reports.size() <= allowed;
      }};
  const kmeans_model model = kmeans(points, options, how());
  EXPECT_EQ(reports.front().at, kmeans_progress::stage::seeding);
  EXPECT_EQ(reports.back().at, kmeans_progress::stage::iterating);
  EXPECT_EQ(reports.back().done, model.iterations);
  EXPECT_EQ(reports.back().k, 33);

  for (allowed = reports.size(); allowed-- > 0;) {
    reports.clear();
    EXPECT_THROW(kmeans(points, options, how()), cancelled);
    EXPECT_EQ(reports.size(), allowed + 1);
  }
}

}  // namespace
}  // namespace tessera::testing
