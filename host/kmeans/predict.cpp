#include "host/kmeans/checks.hpp"
#include "host/kmeans/clustering.hpp"
#include "host/kmeans/fit.hpp"
#include "host/kmeans/underflow.hpp"
#include "host/points/standardize.hpp"
#include "host/runtime/trace.hpp"
#include "kernels/cpu/kmeans/distance_table.hpp"

namespace tessera {
namespace {

/// Rows that are read once, and the centers to compare them with.
struct comparison {
  comparison(const job& work, row_source& raw, matrix_view given, metric measure,
             const column_scaling& scaling, bool needs_squares = true)
      : source(work, raw, scaling),
        shape(checked_shape(work, source, given)),
        k(static_cast<int>(given.rows())),
        data(work, source, shape, {measure, k, clustering::bytes_for(shape, k, summing::weights), 1, true}),
        centers(work.queue, k, k, shape.columns, dtype::float64, measure) {
    const std::vector<double> values = checked_centers(work.queue, "centers", given, dtype::float64, measure);
    // No narrower type reaches such small values.
    if (given.type() == dtype::float64 && needs_squares)
      refuse_vanishing_gaps(values, shape.columns, measure);
    centers.set(0, values);
  }

  static job_shape checked_shape(const job& work, const scaled_source& rows, matrix_view given) {
    job_shape agreed = shape_of_job(work, rows);
    agreed.standardized = !rows.scaling().means.empty();
    check_centers("centers", given, agreed.columns);
    return agreed;
  }

  scaled_source source;
  job_shape shape;
  int k;
  dataset data;
  center_store centers;
};

/// A Euclidean distance whose square underflows. Scaling by a power of two is exact.
double tiny_distance(const kernels::point_rows& rows, int row, const double* center) {
  double squares = 0;
  kernels::visit_point_type(rows.type, [&]<class T>(T) {
    squares = sum_of_squares(kernels::serial_team{}, rows.columns, [&](int j) {
      return (static_cast<double>(rows.row<T>(row)[j]) - center[j]) * 0x1p600;
    });
  });
  return std::sqrt(squares) * 0x1p-600;
}

}  // namespace

matrix measure_all(const job& work, row_source& raw, matrix_view centers, const predict_options& options) {
  const bool roots = !options.squared && options.metric == metric::euclidean;
  comparison pairs(work, raw, centers, options.metric, options.scaling, !roots);
  const kernels::center_table& reference = pairs.centers.reference();
  matrix result(center_type_for(pairs.shape.type), pairs.shape.rows, pairs.k);
  const auto fill = [&]<class T>(std::span<T> out) {
    pairs.data.for_each({.points = true}, [&](const batch_view& view) {
      kernels::cpu::for_each_distance_table(
          work.queue.threads(), view.rows, reference, {reported_unit(options.metric), roots},
          [&](int first, int count, const double* table) {
            for (int i = 0; i < count; ++i) {
              T* row = &out[(view.rows.first + first + i) * pairs.k];
              for (index_t center = 0; center < pairs.k; ++center)
                row[center] = static_cast<T>(table[center * kernels::point_panels::height + i]);
              if constexpr (std::is_same_v<T, double>)
                for (int center = 0; roots && center < pairs.k; ++center)
                  if (row[center] < 1e-145)
                    row[center] = tiny_distance(view.rows, first + i, reference[center]);
            }
          });
    });
  };
  if (result.type() == dtype::float32)
    fill(result.values<float>());
  else
    fill(result.values<double>());
  return result;
}

void label_rows(const job& work, row_source& raw, matrix_view centers, const stream_predict_options& options,
                const prediction_sink& take) {
  const traced phase("predict");
  const queue& on = work.queue;
  comparison pairs(work, raw, centers, options.metric, options.scaling);
  const kernels::center_table& table = pairs.centers.reference();
  const auto assigner = pairs.data.make_assigner(pairs.k);
  const buffer counters = on.zeros<std::int64_t>(kernels::cluster_sums::counter_count);
  buffer distances;

  pairs.data.for_each({.points = true, .rounded = true, .new_labels = true}, [&](const batch_view& view) {
    const auto count = static_cast<std::size_t>(view.rows.count);
    assigner->assign(view.rows, view.rounded, table, view.labels, {counters.as<std::int64_t>()}, true);
    if (options.distances) {
      on.reserve<double>(distances, view.rows.count);
      work.backend.compute_distances(on, view.rows, view.labels, table, reported_unit(options.metric),
                                     distances.as<double>());
    }
    take(view.rows.first, {view.labels, count}, {distances.as<double>(), options.distances ? count : 0});
  });
  on.wait();
}

}  // namespace tessera
