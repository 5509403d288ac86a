#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tessera/device.hpp>
#include <tessera/matrix.hpp>
#include <tessera/source.hpp>

namespace tessera {

using label_t = std::int32_t;

/// Under every metric but `cosine`, a center is the plain mean of its rows.
enum class metric {
  euclidean,      ///< distances and inertia are squared Euclidean
  cosine,         ///< spherical k-means; distances are 1 - cosine, and a zero row is refused
  manhattan,      ///< the sum of absolute differences
  chebyshev,      ///< the largest absolute difference
  minkowski,      ///< the sum of cubed absolute differences, with no root
  tanimoto,       ///< 1 - a.b / (a.a + b.b - a.b)
  mahout_cosine,  ///< 1 - cosine, with a zero vector at distance 0 from everything
};

/// "euclidean", "mahout-cosine" and so on.
std::string_view to_string(metric measure);

/// The inverse of `to_string`; "squared-euclidean" is Euclidean too. Throws `input_error`, listing the names.
metric parse_metric(std::string_view name);

enum class seeding {
  greedy,    ///< greedy k-means++
  parallel,  ///< k-means||: a few rounds of sampling by distance, then greedy k-means++ on the samples
  random,    ///< k different rows, heavier ones more often
};

struct checkpoint_options {
  /// The file to keep the state in, which is replaced atomically. Empty: no checkpoints.
  std::string path = {};
  /// Goes on from the file, if it exists. Throws `input_error` if it belongs to other data or options.
  bool resume = false;
  /// An iteration ends with a checkpoint unless the last is younger than this. Cancelling always leaves one.
  double interval_seconds = 1;
};

/// Takes the labels of consecutive rows from `first_row` on. Calls ascend, and cover every row once.
using label_sink = std::function<void(index_t first_row, std::span<const label_t> labels)>;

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
  /// Receives the labels at the end, batch by batch, in place of `kmeans_model::labels`.
  label_sink on_labels = {};
  checkpoint_options checkpoint = {};
  /// Called on the calling thread during seeding, after each iteration, and now and then within a long pass.
  /// Returning false throws `cancelled`.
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

/// The same for rows that need not fit in memory. The weights are the source's.
kmeans_model kmeans(row_source& points, const kmeans_options& options, const execution& how = {});

struct predict_options {
  tessera::metric metric = metric::euclidean;
  /// Host or device memory that receives each row's distance to its center. Empty if not wanted.
  std::span<double> distances_out = {};
};

/// Writes each row's nearest center to `labels`. `points` may have no rows, and `centers` any element type.
/// Each argument may lie in host or device memory. After an exception the outputs are unspecified.
void predict(matrix_view points, matrix_view centers, std::span<label_t> labels,
             const predict_options& options = {}, const execution& how = {});

/// Takes the results for consecutive rows from `first_row` on. `distances` is empty unless they were asked
/// for.
using prediction_sink = std::function<void(index_t first_row, std::span<const label_t> labels,
                                           std::span<const double> distances)>;

struct stream_predict_options {
  tessera::metric metric = metric::euclidean;
  bool distances = false;
};

/// Labels rows that need not fit in memory, in one pass.
void predict(row_source& points, matrix_view centers, const prediction_sink& take,
             const stream_predict_options& options = {}, const execution& how = {});

/// Labels new rows with a model's centers and metric.
std::vector<label_t> predict(matrix_view points, const kmeans_model& model, const execution& how = {});

}  // namespace tessera
