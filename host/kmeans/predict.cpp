#include "host/kmeans/checks.hpp"
#include "host/kmeans/clustering.hpp"

namespace tessera {
namespace {

/// On the CPU a batch that stays in cache is checked, rounded and labelled for one read from memory.
index_t rows_at_once(const queue& on, matrix_view points, index_t k) {
  if (on.where().is_cuda()) return max_batch_rows;
  const index_t cached = (index_t{on.threads()} << 22) / (points.columns() * 6 + 16);
  return std::min(std::max({cached, 8 * k, index_t{2048} * on.threads()}), max_batch_rows);
}

}  // namespace

void predict(matrix_view points, matrix_view centers, std::span<label_t> labels,
             const predict_options& options, const execution& how) {
  check_points(memory_source(points).describe());
  check_centers("centers", centers, points.columns());
  check_length("labels", labels.size(), points.rows());
  if (!options.distances_out.empty())
    check_length("distances_out", options.distances_out.size(), points.rows());

  alone ranks;
  const job work(resolve(how, points.data()), ranks);
  const queue& on = work.on;
  const auto k = static_cast<int>(centers.rows());
  const auto columns = static_cast<int>(centers.columns());
  center_store store(on, k, columns, dtype::float64, options.metric);
  store.set(0, checked_centers(on, "centers", centers, dtype::float64, options.metric));

  const auto most_rows = static_cast<int>(std::min(points.rows(), rows_at_once(on, points, k)));
  const auto assigner =
      work.steps.make_assigner(on, {.k = k, .columns = columns, .most_rows = most_rows, .single_pass = true});
  const buffer counters = on.zeros<std::int64_t>(kernels::cluster_sums::counter_count);
  const buffer nearest = on.allocate<label_t>(most_rows);
  const buffer distances = on.allocate<double>(options.distances_out.empty() ? 0 : most_rows);

  for (index_t first = 0; first < points.rows(); first += most_rows) {
    const index_t count = std::min<index_t>(most_rows, points.rows() - first);
    device_batch batch(work, {points.slice(first, count)}, first, options.metric);
    batch.survey();
    batch.round_for(*assigner);
    on.fill(nearest.data(), 0xff, nearest.size());
    assigner->assign(batch.rows(), batch.rounded(), store.reference(), nearest.as<label_t>(),
                     {counters.as<std::int64_t>()}, true);
    on.copy(&labels[first], nearest.data(), count * sizeof(label_t));
    if (options.distances_out.empty()) continue;
    work.steps.measure(on, batch.rows(), nearest.as<label_t>(), store.reference(),
                       reported_unit(options.metric), distances.as<double>());
    on.copy(&options.distances_out[first], distances.data(), count * sizeof(double));
  }
  on.wait();
}

std::vector<label_t> predict(matrix_view points, const kmeans_model& model, const execution& how) {
  std::vector<label_t> labels(points.rows());
  predict(points, model.centers, labels, {.metric = model.metric}, how);
  return labels;
}

}  // namespace tessera
