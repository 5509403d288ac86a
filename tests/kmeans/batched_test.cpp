// Each problem of a batch ends with the bits that it has alone.
#include <random>

#include <tessera/batched.hpp>

#include "host/runtime/batched_launch.hpp"
#include "host/runtime/resolve.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

class Batched : public on_each_device {
 protected:
  static std::vector<kmeans_model> expect_as_alone(const std::vector<kmeans_problem>& problems,
                                                   kmeans_options options, const execution& where = how()) {
    std::vector<kmeans_model> models = kmeans_batched(problems, options, where);
    EXPECT_EQ(models.size(), problems.size());
    for (std::size_t i = 0; i < models.size(); ++i) {
      SCOPED_TRACE(i);
      options.initial_centers = problems[i].initial_centers;
      options.weights = problems[i].weights;
      expect_same_bits(models[i], kmeans(problems[i].points, options, {device::cpu()}));
      EXPECT_EQ(models[i].device, where.device);
    }
    return models;
  }

  static std::vector<kmeans_problem> from_first_rows(std::vector<kmeans_problem> problems, index_t k) {
    for (kmeans_problem& problem : problems) problem.initial_centers = problem.points.slice(0, k);
    return problems;
  }
};
TESSERA_ON_EACH_DEVICE(Batched);

TEST_P(Batched, QuantisesSlicesOfTheColumns) {
  const matrix points = make_blobs({150, 12, dtype::float16, 5, 1, 2});
  const std::vector<kmeans_model> models = expect_as_alone(column_slices(points, 4), {.k = 6, .restarts = 2});
  for (index_t part = 0; part < 4; ++part)
    expect_exact(
        make_rows(dtype::float16, 150, 3, [&](index_t i, index_t j) { return points(i, 3 * part + j); }),
        models[part]);
}

TEST_P(Batched, ProblemsStopInTheirOwnTime) {
  const matrix heads = make_blobs({600, 5});
  const std::vector<kmeans_model> models =
      expect_as_alone(from_first_rows(row_slices(heads, 6), 4), {.tolerance = 0.02});
  const auto [first, last] = std::ranges::minmax(models, {}, &kmeans_model::iterations);
  EXPECT_LT(first.iterations, last.iterations);
  expect_exact(make_rows(dtype::float32, 100, 5, [&](index_t i, index_t j) { return heads(500 + i, j); }),
               models[5]);
}

TEST_P(Batched, ShapesTypesAndWeightsMayDiffer) {
  std::mt19937 random(1);
  std::vector<double> weights(600);
  for (double& weight : weights) weight = std::uniform_real_distribution(0.1, 3.0)(random);
  std::vector<matrix> tables;
  std::vector<kmeans_problem> problems;
  for (const auto& [rows, columns, k] : {std::array{1, 1, 1},
                                         {33, 2, 33},
                                         {513, 1, 37},
                                         {64, 9, 5},
                                         {31, 128, 14},
                                         {40, 192, 3},
                                         {40, 193, 3}}) {
    const matrix& points =
        tables.emplace_back(make_blobs({rows, columns, point_types[tables.size() % 6], 3, 5, 9, 60}));
    problems.push_back({points, points.view().slice(0, k), std::span(weights).first(rows % 2 * rows)});
  }
  for (const metric measure : {metric::euclidean, metric::cosine, metric::manhattan})
    expect_as_alone(problems, {.max_iterations = 2, .metric = measure});
}

TEST_P(Batched, TakesEveryMethod) {
  const matrix points = make_blobs({80, 6, dtype::float32, 4, 1, 3});
  for (const kmeans_options& options : {kmeans_options{.k = 4, .method = method::minibatch},
                                        {.k = 4, .method = method::bisecting},
                                        {.k = 2, .last_k = 3, .init = seeding::parallel},
                                        {.k = 3, .standardize = true, .record_errors = true}})
    expect_as_alone(column_slices(points, 2), options);
}

TEST_P(Batched, TakesTurnsWithinASmallBudget) {
  const matrix points = make_blobs({60, 14});
  for (const std::size_t memory : {std::size_t{1'000'000}, std::size_t{3'500'000}})
    expect_as_alone(from_first_rows(column_slices(points, 7), 3), {},
                    {.device = GetParam(), .threads = 3, .memory = memory});
}

TEST_P(Batched, WritesLabelsWhereEachProblemWantsThem) {
  const matrix points = make_blobs({40, 4});
  std::vector<kmeans_problem> problems = from_first_rows(column_slices(points, 2), 3);
  std::vector<label_t> labels(40);
  problems[1].labels_out = labels;
  const std::vector<kmeans_model> models = kmeans_batched(problems, {}, how());
  EXPECT_EQ(models[0].labels.size(), 40U);
  EXPECT_TRUE(models[1].labels.empty());
  EXPECT_EQ(
      labels,
      kmeans(problems[1].points, {.initial_centers = problems[1].initial_centers}, {device::cpu()}).labels);
}

TEST_P(Batched, NamesTheProblemThatFails) {
  matrix points = make_blobs({50, 10});
  points.values<float>()[7 * 10 + 5] = NAN;
  points.values<float>()[9] = NAN;
  expect_refusal([&] { kmeans_batched(column_slices(points, 5), {.k = 2}, how()); },
                 "problem 2: points: row 7, column 1");
  // The second fails sooner, but the first is named.
  const std::vector<kmeans_problem> both = {{points}, {points.view().slice(1, 1)}};
  expect_refusal([&] { kmeans_batched(both, {.k = 2}, how()); }, "problem 0: points: row 0");
  expect_refusal([&] { kmeans_batched(row_slices(points, 5), {.k = 11}, how()); },
                 "problem 0: points: k is 11");
}

TEST(BatchedOptions, ThatCannotBeSharedAreRefusedByName) {
  const matrix points = make_blobs({20, 6});
  const std::vector<double> weights(20, 1);
  std::vector<label_t> labels(20);
  const auto expect_refused = [&](const kmeans_options& options, const std::string& name) {
    expect_refusal([&] { kmeans_batched(column_slices(points, 2), options); }, name + ": ");
  };
  expect_refused({.initial_centers = points}, "initial_centers");
  expect_refused({.k = 2, .weights = weights}, "weights");
  expect_refused({.k = 2, .labels_out = labels}, "labels_out");
  expect_refused({.k = 2, .on_labels = [](index_t, std::span<const label_t>) {}}, "on_labels");
  expect_refused({.k = 2, .checkpoint = {"state"}}, "checkpoint");
  expect_refused({.k = 2, .on_progress = [](const kmeans_progress&) { return true; }}, "on_progress");
  for (const index_t count : {-1, 0, 4, 7})
    expect_refusal([&] { column_slices(points, count); }, "6 columns cannot be cut into");
  expect_refusal([&] { row_slices(points, 3); }, "20 rows cannot be cut into 3");
  EXPECT_TRUE(kmeans_batched({}, {.k = 2}).empty());
}

/// Each call is a place for the number of jobs that shared the launch.
template <int Step>
void count_sharers(const queue&, std::span<void* const> calls) {
  for (void* call : calls) *static_cast<std::size_t*>(call) = calls.size();
}

TEST(LaunchPool, BringsAJobThatFellBehindBackIntoStep) {
  if (!full_size) GTEST_SKIP() << "a sanitizer does not follow a change of stack";
  const queue on(resolve({device::cpu()}, nullptr));
  batched_launch pool(on, nullptr, nullptr);
  std::vector<std::vector<std::size_t>> sharers(5);
  pool.run(5, 5, [&](index_t job) {
    if (job == 3) pool.join(count_sharers<1>, &sharers[job].emplace_back());
    for (int iteration = 0; iteration < 4; ++iteration)
      for (batched_launch::launcher* step : {count_sharers<0>, count_sharers<1>})
        pool.join(step, &sharers[job].emplace_back());
  });
  EXPECT_THAT(sharers[0], ::testing::ElementsAre(4, 5, 5, 5, 5, 5, 5, 5));
  EXPECT_THAT(sharers[3], ::testing::ElementsAre(5, 5, 5, 5, 5, 5, 5, 1, 1));
}

}  // namespace
}  // namespace tessera::testing
