// The first promise: every label is the oracle's.
#include <cmath>

#include <rapidcheck.h>

#include "host/kmeans/fit.hpp"
#include "host/runtime/resolve.hpp"
#include "tests/kmeans/oracle.hpp"
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {
namespace {

class Labels : public on_each_device {
 protected:
  /// Through `predict`, and through the loop, which may choose another kernel.
  static void expect_oracles_labels(const matrix& points, const matrix& centers,
                                    metric measure = metric::euclidean) {
    const oracle::labelling expected = oracle::label(points, centers, measure);
    std::vector<label_t> labels(points.rows());
    std::vector<double> distances(points.rows());
    predict(points, centers, labels, {.metric = measure, .distances_out = distances}, how());
    ASSERT_EQ(labels, expected.labels);
    ASSERT_EQ(distances, expected.distances);
    if (centers.rows() <= points.rows())
      expect_exact(
          points,
          kmeans(points, {.initial_centers = centers, .max_iterations = 0, .metric = measure}, how()));
  }

  static void expect_exact_fit(const matrix& points, index_t k) {
    expect_exact(points,
                 kmeans(points, {.initial_centers = points.view().slice(0, k), .max_iterations = 3}, how()));
  }
};
TESSERA_ON_EACH_DEVICE(Labels);

/// Rows within `gap` of the point halfway between two of the centers.
matrix between(const matrix& centers, index_t rows, double gap) {
  const matrix noise = make_blobs({.rows = rows, .columns = centers.columns(), .spread = gap, .seed = 9});
  return make_rows(dtype::float64, rows, centers.columns(), [&](index_t i, index_t j) {
    return (centers(i % centers.rows(), j) + centers((i * 7 + 1) % centers.rows(), j)) / 2 + noise(i, j);
  });
}

TEST_P(Labels, RowCountsAroundEveryTileEdge) {
  for (const index_t columns : {2, 12})
    for (const index_t rows :
         {0, 1, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 1023, 1024, 1025}) {
      SCOPED_TRACE(::testing::Message() << rows << " x " << columns);
      expect_oracles_labels(make_blobs({rows, columns}),
                            make_blobs({.rows = 5, .columns = columns, .seed = 2}));
    }
}

TEST_P(Labels, CenterCountsAroundEveryTileEdge) {
  for (const index_t columns : {3, 8, 20})
    for (const index_t k : {1, 2, 3, 4, 5, 6, 7, 11, 12, 13, 63, 64, 65, 127, 128, 129, 257}) {
      SCOPED_TRACE(::testing::Message() << "k " << k << ", columns " << columns);
      expect_oracles_labels(make_blobs({140, columns}),
                            make_blobs({.rows = k, .columns = columns, .seed = 2}));
    }
}

TEST_P(Labels, ColumnCountsAroundEveryTileEdge) {
  for (const index_t columns :
       {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 96, 97, 128, 129, 192, 193, 256, 257}) {
    SCOPED_TRACE(columns);
    const matrix centers = make_blobs({.rows = 130, .columns = columns, .seed = 2});
    expect_oracles_labels(between(centers, 40, 1e-3), centers);
  }
}

TEST_P(Labels, NearTiesAtEveryScale) {
  for (const metric measure : {metric::euclidean, metric::cosine})
    for (const double gap : {1e-2, 1e-4, 1e-8, 1e-16, 0.0}) {
      SCOPED_TRACE(gap);
      const matrix centers = make_blobs({.rows = 70, .columns = 40, .type = dtype::float64});
      expect_oracles_labels(between(centers, 200, gap), centers, measure);
    }
}

TEST_P(Labels, DuplicatesAndExactTiesGoToTheLowestIndex) {
  for (const index_t columns : {2, 10}) {
    const auto grid = [&](index_t rows, unsigned seed) {
      return make_blobs({.rows = rows, .columns = columns, .type = dtype::int8, .seed = seed});
    };
    expect_oracles_labels(grid(400, 1), grid(150, 2));
    expect_oracles_labels(grid(200, 1),
                          make_blobs({.rows = 140, .columns = columns, .count = 3, .spread = 0, .apart = 1}));
  }
}

TEST_P(Labels, FarFromTheOrigin) {
  for (const dtype type : {dtype::float32, dtype::float64})
    for (const index_t columns : {2, 24})
      expect_exact_fit(make_blobs({600, columns, type, 1, 1, 0, 1e6}), 20);
}

TEST_P(Labels, TightClustersFarApart) {
  for (const index_t columns : {3, 24})
    expect_exact_fit(make_blobs({600, columns, dtype::float64, 5, 1e-3, 1e6}), 40);
}

TEST_P(Labels, ExtremeMagnitudes) {
  for (const double spread : {1e-320, 1e-170, 1e-160, 1e-149, 1e-100, 1e100}) {
    SCOPED_TRACE(spread);
    matrix points = make_blobs({200, 12, dtype::float64, 1, spread});
    points.values<double>().back() = 1;
    if (spread > 1e-150) {
      expect_exact_fit(points, 9);
    } else {
      expect_refusal([&] { kmeans(points, {.k = 9}, how()); }, "underflow");
      expect_oracles_labels(points, make_blobs({9, 12, dtype::float64, 1, 1e-149}));
    }
  }
}

TEST_P(Labels, ARowOf1e30TakesTheExactPathAlone) {
  for (const index_t far : {3, 700}) {  // a starting center, or not
    matrix points = make_blobs({1000, 24});
    std::fill_n(&points.values<float>()[far * 24], 24, 1e30F);
    index_t rechecked = 0;
    const auto note = [&](const kmeans_progress& progress) { return (rechecked = progress.rechecked), true; };
    expect_exact(
        points,
        kmeans(points,
               {.initial_centers = points.view().slice(0, 16), .max_iterations = 4, .on_progress = note},
               how()));
    EXPECT_GE(rechecked, 1);
    EXPECT_LT(rechecked, 50);
  }
}

TEST_P(Labels, CentersOutsideTheFrameCanStillWin) {
  const matrix points = make_blobs({300, 10});
  for (const double spread : {3.0, 30.0, 1e9})
    expect_oracles_labels(points, make_blobs({.rows = 20, .columns = 10, .spread = spread, .seed = 2}));
}

TEST_P(Labels, TheRecheckIsReachedAndTheBoundIsNeeded) {
  const matrix centers = make_blobs({.rows = 32, .columns = 48, .type = dtype::float64});
  const matrix points = between(centers, 512, 1e-7);
  const auto first_labels = [&](bool bound) {
    alone ranks;
    job work(resolve(how(), nullptr), ranks);
    work.bound = bound;
    memory_source source(points);
    return fit(work, source, {.initial_centers = centers, .max_iterations = 0}).labels;
  };
  const std::vector<label_t> expected = oracle::label(points, centers).labels;
  EXPECT_EQ(first_labels(true), expected);
  EXPECT_NE(first_labels(false), expected);
}

TEST_P(Labels, EveryElementTypeWithAStride) {
  for (const dtype type : point_types)
    for (const index_t columns : {2, 3, 7, 16, 37})
      for (const metric measure : {metric::euclidean, metric::cosine}) {
        SCOPED_TRACE(::testing::Message() << to_string(type) << " x " << columns);
        const matrix wide = make_blobs({150, columns + 3, type, 4, 9, 20, 70});
        const matrix dense =
            make_rows(type, 150, columns, [&](index_t i, index_t j) { return wide(i, j + 1); });
        const matrix_view strided(static_cast<const char*>(wide.data()) + size_of(type), type, 150, columns,
                                  columns + 3);
        const kmeans_model model = kmeans(strided, {.k = 7, .max_iterations = 2, .metric = measure}, how());
        EXPECT_EQ(model.centers.type(), type == dtype::float64 ? type : dtype::float32);
        expect_exact(dense, model);
      }
}

TEST_P(Labels, EveryOtherMetricAroundItsTileEdges) {
  for (const metric measure :
       {metric::manhattan, metric::chebyshev, metric::minkowski, metric::tanimoto, metric::mahout_cosine})
    for (const auto& [rows, columns, k] :
         {std::array{5, 1, 3}, {63, 3, 31}, {64, 32, 32}, {65, 33, 33}, {130, 70, 2}, {9, 2050, 5}})
      for (const dtype type : {dtype::float32, dtype::int8}) {  // small integers give ties and zero vectors
        SCOPED_TRACE(::testing::Message()
                     << to_string(measure) << ", " << rows << " x " << columns << ", k " << k);
        expect_oracles_labels(make_blobs({rows, columns, type}),
                              make_blobs({.rows = k, .columns = columns, .type = type, .seed = 2}), measure);
      }
}

TEST_P(Labels, HoldForRandomShapes) {
  EXPECT_TRUE(rc::check([] {
    const auto size = [](int most) { return *rc::gen::resize(100, rc::gen::inRange(1, most)); };
    const auto scale = [] { return std::pow(10.0, *rc::gen::resize(100, rc::gen::inRange(-3, 4))); };
    blobs shape{size(on_gpu() ? 150 : 600),
                size(70),
                point_types[size(7) - 1],
                size(6),
                scale(),
                scale(),
                scale(),
                *rc::gen::arbitrary<unsigned>()};
    const matrix points = make_blobs(shape);
    shape.rows = size(on_gpu() ? 80 : 300);
    shape.type = dtype::float64;
    const matrix centers = make_blobs(shape);
    RC_ASSERT(labels_of(points, centers, how()) == oracle::label(points, centers).labels);
  }));
}

}  // namespace
}  // namespace tessera::testing
