// Inputs for the k-means tests, and comparisons of their results.
#pragma once
#include <functional>
#include <vector>

#include <gmock/gmock.h>
#include <tessera/tessera.hpp>

#include "tests/support/environment.hpp"

namespace tessera::testing {

inline constexpr dtype point_types[] = {dtype::float64,  dtype::float32, dtype::float16,
                                        dtype::bfloat16, dtype::uint8,   dtype::int8};

inline const execution on_cpu{device::cpu()};

/// Values are rounded to the type; integer types clamp.
matrix make_rows(dtype type, index_t rows, index_t columns,
                 const std::function<double(index_t, index_t)>& value);
matrix rows_of(const std::vector<std::vector<double>>& rows, dtype type = dtype::float64);
matrix column_of(const std::vector<double>& values, dtype type = dtype::float64);

struct blobs {
  index_t rows;
  index_t columns;
  dtype type = dtype::float32;
  int count = 1;  ///< row i belongs to blob i % count
  double spread = 1;
  double apart = 0;
  double offset = 0;
  unsigned seed = 1;
};
matrix make_blobs(const blobs& shape);
/// Nearly Gaussian blobs, whose bits do not depend on the standard library or on its logarithm.
matrix make_portable_blobs(const blobs& shape);

std::vector<double> values_of(const matrix& values);
std::vector<double> sorted_values_of(const matrix& values);
std::vector<label_t> labels_of(const matrix& points, const matrix& centers, const execution& how,
                               metric measure = metric::euclidean);

/// The bytes that the refusal of a one-byte budget asks for.
std::size_t least_memory(row_source& source, const kmeans_options& options, execution how);

void expect_same_bits(const kmeans_model& a, const kmeans_model& b);

/// The rows under the model's scaling.
matrix as_clustered(const matrix& points, const kmeans_model& model);

/// The labels are the oracle's for the model's centers, and the sizes and the inertia follow from them.
void expect_exact(const matrix& points, const kmeans_model& model, const std::vector<double>& weights = {});

template <class Error = input_error>
void expect_refusal(const std::function<void()>& call, const std::string& words) {
  EXPECT_THAT(call, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(words)));
}

}  // namespace tessera::testing
