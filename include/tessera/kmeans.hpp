#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <tessera/device.hpp>
#include <tessera/matrix.hpp>

namespace tessera {

using label_t = std::int32_t;

enum class metric {
  euclidean,  ///< distances and inertia are squared Euclidean
  cosine,     ///< spherical k-means; distances and inertia are 1 - cosine
};

enum class seeding {
  greedy,  ///< greedy k-means++
  random,  ///< k different rows, heavier ones more often
};

/// What a progress callback is told.
struct kmeans_progress {
  enum class stage { seeding, iterating };

  stage at;
  int restart;        ///< from 0
  index_t done;       ///< centers chosen, or iterations run
  index_t total;      ///< k, or `max_iterations`
  index_t moved;      ///< rows that changed label in the last iteration
  index_t rechecked;  ///< rows of that iteration that 16-bit arithmetic could not decide
};

struct kmeans_options {
  /// The number of clusters. It may stay 0 if `initial_centers` is given.
  index_t k = 0;
  seeding init = seeding::greedy;
  /// k x columns, of any element type, in host or device memory. Replaces seeding.
  matrix_view initial_centers = {};
  std::uint64_t seed = 0;
  /// Updates of the centers. A last labelling follows them.
  int max_iterations = 300;
  /// Stop once at most this share of the rows changes label, no cluster was refilled, and the last move of
  /// the centers lowered the error by under a tenth of this share. 0 runs to a fixed point.
  double tolerance = 1e-3;
  /// The number of starts. The lowest inertia wins, and the earliest of equals.
  int restarts = 1;
  tessera::metric metric = metric::euclidean;
  /// One non-negative weight a row, in host or device memory. Empty means all 1.
  std::span<const double> weights = {};
  /// Host or device memory that receives the labels in place of `kmeans_model::labels`.
  std::span<label_t> labels_out = {};
  /// Called on the calling thread during seeding and after each iteration. Returning false throws
  /// `cancelled`.
  std::function<bool(const kmeans_progress&)> on_progress = {};
};

struct kmeans_model {
  /// k x columns: float64 for float64 rows, and float32 for all others.
  matrix centers;
  /// Each row's nearest center, exactly. A tie goes to the lowest index.
  std::vector<label_t> labels;
  /// Rows in each cluster. Some are 0 if the data has fewer than k distinct rows.
  std::vector<index_t> sizes;
  /// The weighted sum of the rows' distances to their centers.
  double inertia = 0;
  int iterations = 0;
  bool converged = false;
  tessera::metric metric = metric::euclidean;

  tessera::device device;      ///< where it ran
  double seed_seconds = 0;     ///< choosing the starting centers
  double iterate_seconds = 0;  ///< all other computing
};

/// Clusters the rows of `points`: float64, float32, float16, bfloat16, uint8 or int8, in host or device
/// memory.
///
/// The values, their type and `options` decide every bit of the result; `how` does not.
/// GPU work is queued on `how.stream`, and is finished when the call returns.
/// Throws `input_error`, naming the row and column, for a value that is not finite or is beyond 1e120.
kmeans_model kmeans(matrix_view points, const kmeans_options& options, const execution& how = {});

struct predict_options {
  tessera::metric metric = metric::euclidean;
  /// Host or device memory that receives each row's distance to its center. Empty if not wanted.
  std::span<double> distances_out = {};
};

/// Writes each row's nearest center to `labels`. `points` may have no rows, and `centers` any element type.
/// Each argument may lie in host or device memory. After an exception the outputs are unspecified.
void predict(matrix_view points, matrix_view centers, std::span<label_t> labels,
             const predict_options& options = {}, const execution& how = {});

/// Labels new rows with a model's centers and metric.
std::vector<label_t> predict(matrix_view points, const kmeans_model& model, const execution& how = {});

}  // namespace tessera
