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
  greedy,    ///< greedy k-means++ on a sample, or `parallel` on it if it is large
  parallel,  ///< k-means||: a few rounds of sampling by distance, then merging the cheapest pairs
  random,    ///< k different rows, heavier ones more often
};

/// "greedy", "parallel" or "random".
std::string_view to_string(seeding way);

/// The inverse of `to_string`, which also takes "k-means++" and "k-means||". Throws `input_error`.
seeding parse_seeding(std::string_view name);

enum class method {
  lloyd,      ///< every iteration labels all rows
  minibatch,  ///< each update sees a random batch of the rows
  bisecting,  ///< the heaviest cluster is split in two until there are k, and an iteration follows
};

/// "lloyd", "minibatch" or "bisecting".
std::string_view to_string(method way);

/// The inverse of `to_string`. Throws `input_error`, listing the names.
method parse_method(std::string_view name);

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
  enum class stage { seeding, iterating, labelling };

  stage at;
  int restart;        ///< from 0
  index_t done;       ///< centers chosen, iterations run, or rows that `predict` has labelled
  index_t total;      ///< k, `max_iterations`, or the number of rows
  index_t moved;      ///< rows that changed label in the last iteration
  index_t rechecked;  ///< rows of that iteration that 16-bit arithmetic could not decide
  index_t k;          ///< the one that is being fitted
};

/// Called on the calling thread. Returning false throws `cancelled`.
using progress_callback = std::function<bool(const kmeans_progress&)>;

/// A new number, switch or choice here also gets a row in the table of <tessera/options.hpp>.
struct kmeans_options {
  /// The number of clusters. It may stay 0 if `initial_centers` is given.
  index_t k = 0;
  /// Unless 0, each k up to this one is fitted and scored, and the result is the model of the suggested k.
  index_t last_k = 0;
  tessera::method method = method::lloyd;
  seeding init = seeding::greedy;
  /// Improves the seeds by moving the least useful to where the error is largest. It applies to the Euclidean
  /// and cosine metrics, and never to `initial_centers` or bisecting.
  bool refine = true;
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
  /// For `method::minibatch`: the rows that it draws, over the number of rows. 0 chooses, usually 2.5.
  double passes = 0;
  tessera::metric metric = metric::euclidean;
  /// Gives each column a mean of 0 and a standard deviation of 1 first. `initial_centers` are in the rows'
  /// own units; the model's centers and inertia are in the new ones. `in_input_units` converts them back.
  bool standardize = false;
  /// Fills in `kmeans_model::errors`. For Lloyd's method that adds a cheap pass to each iteration.
  bool record_errors = false;
  /// One non-negative weight a row, in host or device memory. Empty means all 1.
  std::span<const double> weights = {};
  /// Host or device memory that receives the labels in place of `kmeans_model::labels`.
  std::span<label_t> labels_out = {};
  /// Receives the labels at the end, batch by batch, in place of `kmeans_model::labels`.
  label_sink on_labels = {};
  checkpoint_options checkpoint = {};
  /// Called during seeding, after each iteration, and now and then within a long pass.
  progress_callback on_progress = {};
};

/// A value becomes (value - mean) / deviation, rounded to the centers' type. Both are empty for no change.
struct column_scaling {
  std::vector<double> means;
  std::vector<double> deviations;  ///< 1 for a column that is constant, or varies only by rounding
};

/// Centers as float64, with `scaling` undone: the form that `initial_centers` takes.
matrix in_input_units(const matrix& centers, const column_scaling& scaling);

/// How well one k fits. A score that is not defined, as for a single cluster, is NaN.
struct k_scores {
  index_t k;
  double inertia;
  double silhouette;      ///< of a sample, from -1 to 1; the suggested k has the highest
  double davies_bouldin;  ///< lower is better
};

struct kmeans_model {
  /// k x columns: float64 for float64 rows, and float32 for all others.
  matrix centers;
  /// Each row's nearest center, exactly. A tie goes to the lowest index.
  std::vector<label_t> labels;
  /// Rows in each cluster. Some are 0 if the data has fewer than k distinct rows, or the fit did not converge
  /// or was by mini-batches.
  std::vector<index_t> sizes;
  /// The weighted sum of the rows' distances to their centers.
  double inertia = 0;
  int iterations = 0;
  bool converged = false;
  tessera::metric metric = metric::euclidean;

  tessera::device device;      ///< where it ran
  double seed_seconds = 0;     ///< choosing the starting centers
  double iterate_seconds = 0;  ///< all other computing

  /// The weight that each center stands for; `partial_fit` goes on from it.
  std::vector<double> weights;
  column_scaling scaling;
  /// With `record_errors`: the inertia at the start and after each iteration. A mini-batch gives an estimate.
  /// Iterations before a resume are NaN.
  std::vector<double> errors;
  /// With `last_k`: every k, in ascending order.
  std::vector<k_scores> tried;
};

/// Clusters the rows of `points`: float64, float32, float16, bfloat16, uint8 or int8, in host or device
/// memory.
///
/// The values, their type and `options` decide every bit of the result; `how` does not.
/// GPU work is queued on `how.stream`, and is finished when the call returns.
/// Throws `input_error`, naming the row and column, for a value that is not finite or is beyond 1e120.
kmeans_model kmeans(matrix_view points, const kmeans_options& options, const execution& how = {});

/// The same for a 2-D `array`, on its device, threads and stream.
template <class Array>
  requires requires(const Array& points) { points.as_matrix(); }
kmeans_model kmeans(const Array& points, const kmeans_options& options) {
  return kmeans(points.as_matrix(), options, points.how());
}

/// The same for rows that need not fit in memory. The weights are the source's.
kmeans_model kmeans(row_source& points, const kmeans_options& options, const execution& how = {});

/// Updates `model` with rows that have just arrived. A model with no centers is seeded from them, by
/// `options`, and needs at least k rows; later calls use only the options' seed, weights and destinations of
/// labels. Labels, sizes and inertia are then those of `points`, `iterations` counts the calls, and the
/// centers are float64. The result depends on how the rows are divided among calls. After an exception the
/// model is unchanged. Later rows whose weights are all 0 get labels, and change nothing else.
void partial_fit(kmeans_model& model, matrix_view points, const kmeans_options& options,
                 const execution& how = {});

struct predict_options {
  tessera::metric metric = metric::euclidean;
  /// Host or device memory that receives each row's distance to its center. Empty if not wanted.
  std::span<double> distances_out = {};
  /// Applied to the points first.
  column_scaling scaling = {};
  /// If false, `all_distances` takes the roots of Euclidean distances before it rounds them. `predict`
  /// refuses that.
  bool squared = true;
  /// Called after each batch of rows but the last.
  progress_callback on_progress = {};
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
  column_scaling scaling = {};
  progress_callback on_progress = {};
};

/// Labels rows that need not fit in memory, in one pass.
void predict(row_source& points, matrix_view centers, const prediction_sink& take,
             const stream_predict_options& options = {}, const execution& how = {});

/// Labels new rows with a model's centers, metric and scaling.
std::vector<label_t> predict(matrix_view points, const kmeans_model& model, const execution& how = {});

/// Each row's distance to every center, as `predict` would report it: rows x k, in the type that centers of
/// these points have. It runs on the CPU, and does not use `options.distances_out`.
matrix all_distances(matrix_view points, matrix_view centers, const predict_options& options = {},
                     const execution& how = {});
matrix all_distances(row_source& points, matrix_view centers, const predict_options& options = {},
                     const execution& how = {});

}  // namespace tessera
