#include "tests/kmeans/rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "tests/kmeans/oracle.hpp"

namespace tessera::testing {

matrix make_rows(dtype type, index_t rows, index_t columns,
                 const std::function<double(index_t, index_t)>& value) {
  matrix result(type, rows, columns);
  visit(type, [&]<class T>(T) {
    T* out = result.values<T>().data();
    for (index_t i = 0; i < rows; ++i)
      for (index_t j = 0; j < columns; ++j, ++out) {
        if constexpr (std::is_class_v<T>)
          *out = T::nearest(value(i, j));
        else if constexpr (std::is_integral_v<T>)
          *out = static_cast<T>(
              std::clamp<double>(value(i, j), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
        else
          *out = static_cast<T>(value(i, j));
      }
  });
  return result;
}

matrix rows_of(const std::vector<std::vector<double>>& rows, dtype type) {
  return make_rows(type, std::ssize(rows), std::ssize(rows[0]),
                   [&](index_t i, index_t j) { return rows[i][j]; });
}

matrix column_of(const std::vector<double>& values, dtype type) {
  return make_rows(type, std::ssize(values), 1, [&](index_t i, index_t) { return values[i]; });
}

namespace {

matrix blobs_from(const blobs& shape, const std::function<double(std::mt19937&)>& noise) {
  std::mt19937 random(shape.seed);
  std::vector<double> middles(shape.count * shape.columns);
  for (double& middle : middles) middle = shape.offset + shape.apart * noise(random);
  return make_rows(shape.type, shape.rows, shape.columns, [&](index_t i, index_t j) {
    return middles[i % shape.count * shape.columns + j] + shape.spread * noise(random);
  });
}

}  // namespace

matrix make_blobs(const blobs& shape) { return blobs_from(shape, std::normal_distribution<double>()); }

matrix make_portable_blobs(const blobs& shape) {
  // The sum of twelve uniform numbers has a variance of 1. Dividing by an odd number fills their mantissas.
  return blobs_from(shape, [](std::mt19937& random) {
    double sum = -6;
    for (int i = 0; i < 12; ++i) sum += static_cast<double>(random()) / UINT32_MAX;
    return sum;
  });
}

std::vector<double> values_of(const matrix& values) {
  std::vector<double> result;
  for (index_t i = 0; i < values.rows(); ++i)
    for (index_t j = 0; j < values.columns(); ++j) result.push_back(values(i, j));
  return result;
}

std::vector<double> sorted_values_of(const matrix& values) {
  std::vector<double> result = values_of(values);
  std::ranges::sort(result);
  return result;
}

std::vector<label_t> labels_of(const matrix& points, const matrix& centers, const execution& how,
                               metric measure) {
  std::vector<label_t> labels(points.rows());
  predict(points, centers, labels, {.metric = measure}, how);
  return labels;
}

std::size_t least_memory(row_source& source, const kmeans_options& options, execution how) {
  how.memory = 1;
  try {
    kmeans(source, options, how);
  } catch (const memory_error& refusal) {
    const std::string message = refusal.what();
    constexpr std::string_view before = "needs at least ";
    return std::stoull(message.substr(message.find(before) + before.size()));
  }
  ADD_FAILURE() << "one byte was enough";
  return 0;
}

void expect_same_bits(const kmeans_model& a, const kmeans_model& b) {
  ASSERT_EQ(a.centers.type(), b.centers.type());
  ASSERT_EQ(values_of(a.centers), values_of(b.centers));
  EXPECT_EQ(std::memcmp(a.centers.data(), b.centers.data(),
                        a.centers.rows() * a.centers.columns() * size_of(a.centers.type())),
            0);
  EXPECT_EQ(a.labels, b.labels);
  EXPECT_EQ(a.sizes, b.sizes);
  EXPECT_EQ(std::bit_cast<std::uint64_t>(a.inertia), std::bit_cast<std::uint64_t>(b.inertia));
  EXPECT_EQ(a.iterations, b.iterations);
  EXPECT_EQ(a.converged, b.converged);
  EXPECT_EQ(a.weights, b.weights);
  EXPECT_EQ(a.scaling.means, b.scaling.means);
  EXPECT_EQ(a.scaling.deviations, b.scaling.deviations);
  ASSERT_EQ(a.tried.size(), b.tried.size());
  EXPECT_TRUE(a.tried.empty() ||
              std::memcmp(a.tried.data(), b.tried.data(), a.tried.size() * sizeof(k_scores)) == 0);
}

matrix as_clustered(const matrix& points, const kmeans_model& model) {
  const column_scaling& scaling = model.scaling;
  if (scaling.means.empty()) return points;
  return make_rows(
      points.type() == dtype::float64 ? dtype::float64 : dtype::float32, points.rows(), points.columns(),
      [&](index_t i, index_t j) { return (points(i, j) - scaling.means[j]) / scaling.deviations[j]; });
}

void expect_exact(const matrix& points, const kmeans_model& model, const std::vector<double>& weights) {
  const oracle::labelling expected = oracle::label(as_clustered(points, model), model.centers, model.metric);
  ASSERT_EQ(model.labels, expected.labels);
  std::vector<index_t> sizes(model.centers.rows());
  long double inertia = 0;
  for (index_t i = 0; i < points.rows(); ++i) {
    ++sizes[expected.labels[i]];
    inertia += (weights.empty() ? 1 : weights[i]) * expected.distances[i];
  }
  EXPECT_EQ(model.sizes, sizes);
  EXPECT_NEAR(model.inertia, inertia, 1e-15 * inertia);
}

}  // namespace tessera::testing
