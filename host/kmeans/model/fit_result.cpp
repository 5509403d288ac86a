#include "host/kmeans/model/fit_result.hpp"

#include "host/runtime/trace.hpp"

namespace tessera {

kmeans_model model_of(const dataset& data, const start_state& state, clustering::pass_report pass,
                      dtype center_type) {
  return {.centers = state.centers.to_matrix(center_type),
          .sizes = std::move(pass.sizes),
          .inertia = state.error * reported_unit(data.metric()),
          .iterations = state.iterations,
          .converged = state.converged,
          .metric = data.metric(),
          .device = data.work().queue.where(),
          .weights = std::move(pass.weights)};
}

void deliver_labels(label_store& labels, const kmeans_options& options, kmeans_model& model) {
  const traced phase("deliver labels");
  const dataset& data = labels.data();
  if (options.labels_out.empty() && !options.on_labels) model.labels.resize(data.shape().own_rows);
  const std::span<label_t> out = options.labels_out.empty() ? model.labels : options.labels_out;
  const queue& on = data.work().queue;
  labels.read({.points = false}, [&](const kernels::point_rows& rows, const label_t* own) {
    if (!out.empty()) on.copy(&out[rows.first - data.shape().first_row], own, rows.count * sizeof(label_t));
    if (options.on_labels) options.on_labels(rows.first, on.download(own, rows.count));
  });
  on.wait();
}

}  // namespace tessera
