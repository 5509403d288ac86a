#include "host/kmeans/checks/underflow.hpp"
#include "host/kmeans/clustering.hpp"
#include "host/kmeans/fit.hpp"
#include "host/points/refusals.hpp"
#include "host/points/standardize.hpp"
#include "host/runtime/trace.hpp"
#include "kernels/distance_table.hpp"

namespace tessera {
namespace {

/// Rows that are read once, and the centers to compare them with.
struct comparison {
  /// Fills in `shape`.
  comparison(const job& work, row_source& raw, job_shape& shape, matrix_view given,
             const stream_predict_options& options, bool needs_squares)
      : source(work, raw, options.scaling),
        data(work, source, shape, plan(work, shape, given, options.metric)),
        centers(work.queue, data.load().k, data.load().k, shape.columns, dtype::float64, options.metric) {
    work.progress->listen(options.on_progress, data.load().k, kmeans_progress::stage::labelling);
    center_matrix values = checked_centers(work.queue, "centers", given, dtype::float64, options.metric);
    // No narrower type reaches such small values.
    if (given.type() == dtype::float64 && needs_squares) refuse_vanishing_gaps(values, options.metric);
    centers.set(0, std::move(values));
  }

  workload plan(const job& work, job_shape& shape, matrix_view given, tessera::metric metric) const {
    shape = shape_of_job(work, source);
    shape.standardized = !source.scaling().means.empty();
    check_centers("centers", given, shape.columns);
    const auto k = static_cast<int>(given.rows());
    return assigner::plan(work, shape,
                          {.metric = metric,
                           .k = k,
                           .other_bytes = clustering::bytes_for(shape, k, summing::weights),
                           .most_passes = 1,
                           .single_pass = true});
  }

  void for_each(const std::function<void(const kernels::point_rows&)>& visit) {
    data.for_each({}, [&](const kernels::point_rows& rows) {
      const job_shape& shape = data.shape();
      if (const index_t done = rows.first - shape.first_row; done > 0)
        data.work().progress->report(
            {.at = kmeans_progress::stage::labelling, .done = done, .total = shape.own_rows});
      visit(rows);
    });
  }

  scaled_source source;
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

template <class T>
void fill_distances(comparison& pairs, kernels::cpu::distance_form form, std::span<T> out) {
  const kernels::center_table& centers = pairs.centers.reference();
  pairs.for_each([&](const kernels::point_rows& rows) {
    const auto take = [&](int first, int count, const double* table) {
      for (int i = 0; i < count; ++i) {
        T* row = &out[(rows.first + first + i) * centers.k];
        for (index_t center = 0; center < centers.k; ++center)
          row[center] = static_cast<T>(table[center * kernels::point_panels::height + i]);
        if constexpr (std::is_same_v<T, double>)
          for (int center = 0; form.root && center < centers.k; ++center)
            if (row[center] < 1e-145) row[center] = tiny_distance(rows, first + i, centers[center]);
      }
    };
    for_each_distance_table(pairs.data.work().queue.threads(), rows, centers, form, take);
  });
}

}  // namespace

matrix measure_all(const job& work, row_source& raw, matrix_view centers, const predict_options& options) {
  const kernels::cpu::distance_form form{reported_unit(options.metric),
                                         !options.squared && options.metric == metric::euclidean};
  const stream_predict_options streaming{options.metric, true, options.scaling,
                                         by_reference(options.on_progress)};
  matrix result;
  with_source_places(raw, [&](job_shape& shape) {
    comparison pairs(work, raw, shape, centers, streaming, !form.root);
    result = matrix(center_type_for(shape.type), shape.rows, centers.rows());
    if (result.type() == dtype::float32)
      fill_distances(pairs, form, result.values<float>());
    else
      fill_distances(pairs, form, result.values<double>());
  });
  return result;
}

void label_rows(const job& work, row_source& raw, matrix_view centers, const stream_predict_options& options,
                const prediction_sink& take) {
  const traced phase("predict");
  const queue& on = work.queue;
  with_source_places(raw, [&](job_shape& shape) {
    comparison pairs(work, raw, shape, centers, options, /*needs_squares=*/true);
    const kernels::center_table& table = pairs.centers.reference();
    assigner nearest(pairs.data, table.k);
    buffer labels;
    buffer distances;
    pairs.for_each([&](const kernels::point_rows& rows) {
      const auto count = static_cast<std::size_t>(rows.count);
      on.reserve<label_t>(labels, rows.count);
      nearest.search(rows, table, labels.as<label_t>());
      if (options.distances) {
        on.reserve<double>(distances, rows.count);
        work.backend.compute_distances(on, rows, labels.as<label_t>(), table, reported_unit(options.metric),
                                       distances.as<double>());
      }
      take(rows.first, {labels.as<label_t>(), count},
           {distances.as<double>(), options.distances ? count : 0});
    });
    on.wait();
  });
}

}  // namespace tessera
