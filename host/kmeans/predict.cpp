#include "host/kmeans/checks.hpp"
#include "host/kmeans/clustering.hpp"
#include "host/kmeans/fit.hpp"

namespace tessera {

void label_rows(const job& work, row_source& source, matrix_view centers,
                const stream_predict_options& options, const prediction_sink& take) {
  const queue& on = work.on;
  const job_shape shape = agree_on_shape(work, source);
  check_centers("centers", centers, shape.columns);
  const auto k = static_cast<int>(centers.rows());
  const std::vector<double> values = checked_centers(on, "centers", centers, dtype::float64, options.metric);

  dataset data(work, source, shape,
               {options.metric, k, clustering::bytes_for(shape, k, summing::weights), 1, true});
  center_store store(on, k, k, shape.columns, dtype::float64, options.metric);
  store.set(0, values);
  const auto assigner = data.make_assigner(k);
  const buffer counters = on.zeros<std::int64_t>(kernels::cluster_sums::counter_count);
  buffer distances;

  data.for_each({.points = true, .rounded = true, .new_labels = true}, [&](const batch_view& view) {
    const auto count = static_cast<std::size_t>(view.rows.count);
    assigner->assign(view.rows, view.rounded, store.reference(), view.labels, {counters.as<std::int64_t>()},
                     true);
    if (options.distances) {
      on.reserve<double>(distances, view.rows.count);
      work.steps.measure(on, view.rows, view.labels, store.reference(), reported_unit(options.metric),
                         distances.as<double>());
    }
    take(view.rows.first, {view.labels, count}, {distances.as<double>(), options.distances ? count : 0});
  });
  on.wait();
}

}  // namespace tessera
