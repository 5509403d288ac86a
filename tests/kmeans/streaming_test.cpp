// Rows that do not fit: how often they are read, and what happens when reading goes wrong.
#include "host/kmeans/moments.hpp"
#include "host/runtime/resolve.hpp"
#include "tests/kmeans/oracle.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

class Streaming : public on_each_device {
 protected:
  static execution within(std::size_t memory) { return {.device = GetParam(), .memory = memory}; }

  /// A source of `points()` that calls `before(first, count)` for each read.
  callback_source watched(const std::function<void(index_t, index_t)>& before) {
    return {rows_.shape(), [this, before](index_t first, index_t count, void* out, double*) {
              before(first, count);
              rows_.read(first, count, out, nullptr);
            }};
  }

  matrix& points() { return points_; }
  kmeans_options from_first_rows() const {
    return {.initial_centers = points_.view().slice(0, 4), .max_iterations = 3};
  }

 private:
  matrix points_ = make_blobs({4000, 32});
  memory_source rows_{points_};
};
TESSERA_ON_EACH_DEVICE(Streaming);

TEST_P(Streaming, WhatFitsIsReadOnce) {
  const auto rows_read = [&](std::size_t memory) {
    index_t total = 0;
    callback_source source = watched([&](index_t, index_t count) { total += count; });
    kmeans(source, from_first_rows(), within(memory));
    return total;
  };
  constexpr index_t passes = 1 + 4 + 1;  // the survey, the labellings, and the inertia
  EXPECT_EQ(rows_read(0), 4000);
  EXPECT_EQ(rows_read(100'000), passes * 4000);
  EXPECT_THAT(rows_read(750'000), ::testing::AllOf(::testing::Gt(4000), ::testing::Lt(passes * 4000)));
}

TEST_P(Streaming, LabelsAndPredictionsComeBatchByBatch) {
  const kmeans_model expected = kmeans(points(), from_first_rows(), {device::cpu()});
  callback_source source = watched([](index_t, index_t) {});
  std::vector<label_t> labels;
  std::vector<double> distances;
  const auto keep = [&](index_t first, std::span<const label_t> more) {
    EXPECT_EQ(first, std::ssize(labels));
    EXPECT_LT(more.size(), 1000U);
    labels.append_range(more);
  };
  kmeans_options options = from_first_rows();
  options.on_labels = keep;
  EXPECT_TRUE(kmeans(source, options, within(100'000)).labels.empty());
  EXPECT_EQ(std::exchange(labels, {}), expected.labels);

  const auto keep_both = [&](index_t first, std::span<const label_t> more, std::span<const double> measured) {
    keep(first, more);
    distances.append_range(measured);
  };
  predict(source, expected.centers, keep_both, {.distances = true}, within(100'000));
  EXPECT_EQ(labels, expected.labels);
  EXPECT_EQ(distances, oracle::label(points(), expected.centers).distances);
}

TEST_P(Streaming, RowsThatChangeBetweenPassesAreRefused) {
  int passes = 0;
  callback_source source = watched([&](index_t first, index_t) {
    if (first == 0 && ++passes == 3) points().values<float>().back() += 1;
  });
  expect_refusal([&] { kmeans(source, from_first_rows(), within(100'000)); },
                 "to 3999 changed between two passes");
}

TEST_P(Streaming, AFailedReadReachesTheCaller) {
  for (int failing = 1; failing < 60; failing += 7) {
    int reads = 0;
    callback_source source = watched([&](index_t, index_t) {
      if (++reads == failing) throw file_error("the disk is gone");
    });
    expect_refusal<file_error>([&] { kmeans(source, from_first_rows(), within(100'000)); },
                               "the disk is gone");
  }
}

TEST_P(Streaming, ABudgetThatNoBatchFitsIsRefusedWithTheBytesNeeded) {
  callback_source source = watched([](index_t, index_t) {});
  const std::size_t least = least_memory(source, from_first_rows(), how());
  EXPECT_THROW(kmeans(source, from_first_rows(), within(least - 1)), memory_error);

  execution no_scratch = within(least);
  no_scratch.scratch = "/no/such/folder";
  expect_refusal<file_error>([&] { kmeans(source, from_first_rows(), no_scratch); },
                             "/no/such/folder: cannot create");
}

TEST_P(Streaming, MomentsAreTheSumsOfEachPass) {
  callback_source source = watched([](index_t, index_t) {});
  const matrix squared = make_rows(dtype::float64, 4000, 32,
                                   [&](index_t i, index_t j) { return points()(i, j) * points()(i, j); });
  for (const metric measure : {metric::euclidean, metric::mahout_cosine}) {
    int iterations = 0;
    const auto rule = [&](const cluster_moments& moments, matrix& centers) {
      const std::vector<label_t> labels = oracle::label(points(), centers, measure).labels;
      const std::vector<double> means = oracle::means(points(), labels, 3, {}, dtype::float64);
      const std::vector<double> mean_squares = oracle::means(squared, labels, 3, {}, dtype::float64);
      for (index_t i = 0; i < 3 * 32; ++i) {
        const auto count = static_cast<double>(moments.counts[i / 32]);
        EXPECT_DOUBLE_EQ(moments.sums(i / 32, i % 32) / count, means[i]);
        EXPECT_DOUBLE_EQ(moments.squares(i / 32, i % 32) / count, mean_squares[i]);
      }
      std::ranges::copy(means, centers.values<double>().begin());
      return ++iterations < 3;
    };
    alone ranks;
    iterate_moments(job(resolve(within(300'000), nullptr), ranks), source, points().view().slice(0, 3),
                    measure, rule);
    EXPECT_EQ(iterations, 3);
  }
}

}  // namespace
}  // namespace tessera::testing
