#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

TEST(Minibatch, EndsNearLloydsErrorWithExactLabelsWhateverTheOrderOfTheRows) {
  constexpr index_t rows = 40'000;
  const matrix mixed = make_blobs({rows, 8, dtype::float32, 20, 1, 3});
  const matrix sorted = make_rows(dtype::float32, rows, 8, [&](index_t i, index_t j) {
    return mixed(i % (rows / 20) * 20 + i / (rows / 20), j);
  });
  const double lloyd = kmeans(mixed, {.k = 20}, on_cpu).inertia;
  for (const matrix& points : {mixed, sorted}) {
    const kmeans_model model = kmeans(points, {.k = 20, .method = method::minibatch}, on_cpu);
    expect_exact(points, model);
    EXPECT_TRUE(model.converged);
    EXPECT_LT(model.inertia, 1.002 * lloyd);
  }
}

TEST(Minibatch, DrawsRowsByTheirWeight) {
  constexpr index_t rows = 100'000;
  const matrix points = make_blobs({rows, 2, dtype::float32, 10, 1, 30});
  const std::vector<double> noise = values_of(make_blobs({rows, 1, dtype::float64, 1, 3, 0, 0, 7}));
  const std::function<double(index_t)> kinds[] = {
      [&](index_t i) { return std::exp(noise[i]); }, [](index_t i) { return i % 499 == 0 ? 1e-200 : 0; },
      [](index_t i) { return 1e29 * static_cast<double>(1 + i % 7); }};
  for (const auto& weight_of : kinds) {
    std::vector<double> weights(rows);
    for (index_t i = 0; i < rows; ++i) weights[i] = weight_of(i);
    const double lloyd = kmeans(points, {.k = 10, .weights = weights}, on_cpu).inertia;
    const kmeans_model model = kmeans(
        points, {.k = 10, .method = method::minibatch, .record_errors = true, .weights = weights}, on_cpu);
    EXPECT_LT(model.inertia, 1.01 * lloyd);
    EXPECT_NEAR(model.errors[model.iterations - 1], lloyd, lloyd / 4);
  }
}

TEST(Minibatch, CentersAreMeansOfAllRowsThoughTheseAreSorted) {
  const matrix ramp = make_rows(dtype::float64, 100'000, 1, [](index_t i, index_t) { return i; });
  const matrix start = column_of({0});
  EXPECT_NEAR(kmeans(ramp, {.method = method::minibatch, .initial_centers = start}, on_cpu).centers(0, 0),
              50'000, 1000);
}

TEST(Minibatch, RevivesStarvedCenters) {
  const matrix points = make_blobs({30'000, 4, dtype::float64, 6, 0.05, 1});
  const matrix start = make_rows(dtype::float64, 6, 4, [&](index_t i, index_t j) {
    return i < 4 ? points(i, j) : 1e3 * static_cast<double>(i);
  });
  EXPECT_THAT(kmeans(points, {.method = method::minibatch, .initial_centers = start}, on_cpu).sizes,
              ::testing::Each(::testing::Gt(2000)));
}

TEST(Minibatch, KeepsASmallFarClusterThatTheBatchesMiss) {
  matrix points = make_blobs({400'000, 2, dtype::float32, 3, 0.1, 5});
  points.values<float>()[2 * 777] = 1e6F;
  for (std::uint64_t seed = 0; seed < 3; ++seed)
    EXPECT_THAT(kmeans(points, {.k = 4, .method = method::minibatch, .seed = seed}, on_cpu).sizes,
                ::testing::Contains(1));
}

TEST(Minibatch, PassesAndMaxIterationsBoundTheUpdates) {
  const matrix points = make_blobs({10'240, 3});
  kmeans_options options{.k = 4, .method = method::minibatch, .passes = 2, .record_errors = true};
  const kmeans_model whole = kmeans(points, options, on_cpu);
  EXPECT_EQ(whole.iterations, 20);
  EXPECT_THAT(whole.errors, ::testing::AllOf(::testing::SizeIs(21), ::testing::Each(::testing::DoubleNear(
                                                                        whole.inertia, whole.inertia / 4))));
  options.max_iterations = 7;
  const kmeans_model cut = kmeans(points, options, on_cpu);
  EXPECT_EQ(cut.iterations, 7);
  EXPECT_FALSE(cut.converged);
}

}  // namespace
}  // namespace tessera::testing
