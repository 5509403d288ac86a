// Many small k-means problems in one call.
#pragma once
#include <span>
#include <vector>

#include <tessera/kmeans.hpp>

namespace tessera {

/// The rows of one problem, and the options of `kmeans` that belong to them. All are in host or device
/// memory.
struct kmeans_problem {
  matrix_view points;
  matrix_view initial_centers = {};
  std::span<const double> weights = {};
  std::span<label_t> labels_out = {};
};

/// `count` problems that share the columns equally, as in product quantisation. Nothing is copied.
/// Throws `input_error` unless `count` divides the number of columns.
std::vector<kmeans_problem> column_slices(matrix_view points, index_t count);

/// The same for the rows: a B x N x D array is a matrix of B N rows, in B slices.
std::vector<kmeans_problem> row_slices(matrix_view points, index_t count);

/// Each problem's model, with the bits that `kmeans` gives for it alone. Shapes and types may differ.
///
/// CPU threads take whole problems. On a GPU, which is one at most, the problems' iterations share launches.
/// Throws `input_error` for options that cannot serve several problems: `checkpoint`, `on_labels`,
/// `on_progress`, and those that `kmeans_problem` has. An error in a problem begins with its number.
std::vector<kmeans_model> kmeans_batched(std::span<const kmeans_problem> problems,
                                         const kmeans_options& options, const execution& how = {});

}  // namespace tessera
