#include "host/kmeans/model/fit_result.hpp"

#include "host/runtime/trace.hpp"

namespace tessera {

kmeans_model model_of(const dataset& data, const start_state& state, clustering::pass_report pass,
                      dtype center_type) {
  return {.centers = unpadded(state.centers, data.shape().columns, center_type),
          .sizes = std::move(pass.sizes),
          .inertia = state.error * reported_unit(data.measure()),
          .iterations = state.iterations,
          .converged = state.converged,
          .metric = data.measure(),
          .device = data.work().queue.where(),
          .weights = std::move(pass.weights)};
}

void deliver_labels(dataset& data, const kmeans_options& options, kmeans_model& model) {
  const traced phase("deliver labels");
  if (options.labels_out.empty() && !options.on_labels) model.labels.resize(data.shape().own_rows);
  const std::span<label_t> out = options.labels_out.empty() ? model.labels : options.labels_out;
  const queue& on = data.work().queue;
  data.for_each({.old_labels = true}, [&](const batch_view& view) {
    const kernels::point_rows& rows = view.rows;
    if (!out.empty())
      on.copy(&out[rows.first - data.shape().first_row], view.labels, rows.count * sizeof(label_t));
    if (options.on_labels) options.on_labels(rows.first, on.download(view.labels, rows.count));
  });
  on.wait();
}

}  // namespace tessera
