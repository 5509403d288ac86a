// The public calls: each chooses a device and a source, and hands over to fit.hpp.
#include <tessera/error.hpp>

#include "host/kmeans/checks.hpp"
#include "host/kmeans/fit.hpp"

namespace tessera {
namespace {

template <class Run>
auto run_job(const row_source& source, const execution& how, Run run) {
  alone ranks;
  return run(job(resolve(how, source.in_memory().value_or(row_batch{}).points.data()), ranks));
}

}  // namespace

kmeans_model kmeans(matrix_view points, const kmeans_options& options, const execution& how) {
  memory_source source(points, options.weights);
  return run_job(source, how, [&](const job& work) { return fit(work, source, options); });
}

kmeans_model kmeans(row_source& points, const kmeans_options& options, const execution& how) {
  if (!options.weights.empty())
    throw input_error("weights: the rows of a source get their weights from that source");
  return run_job(points, how, [&](const job& work) { return fit(work, points, options); });
}

void predict(matrix_view points, matrix_view centers, std::span<label_t> labels,
             const predict_options& options, const execution& how) {
  const std::span<double> distances = options.distances_out;
  check_length("labels", labels.size(), points.rows());
  if (!distances.empty()) check_length("distances_out", distances.size(), points.rows());
  memory_source source(points);
  run_job(source, how, [&](const job& work) {
    index_t done = 0;
    label_rows(work, source, centers, {options.metric, !distances.empty()},
               [&](index_t, auto found, auto measured) {
                 work.on.copy(&labels[done], found.data(), found.size_bytes());
                 if (!measured.empty())
                   work.on.copy(&distances[done], measured.data(), measured.size_bytes());
                 done += std::ssize(found);
               });
  });
}

void predict(row_source& points, matrix_view centers, const prediction_sink& take,
             const stream_predict_options& options, const execution& how) {
  run_job(points, how, [&](const job& work) {
    label_rows(work, points, centers, options, [&](index_t first, auto found, auto measured) {
      take(first, work.on.download(found.data(), std::ssize(found)),
           work.on.download(measured.data(), std::ssize(measured)));
    });
  });
}

std::vector<label_t> predict(matrix_view points, const kmeans_model& model, const execution& how) {
  std::vector<label_t> labels(points.rows());
  predict(points, model.centers, labels, {.metric = model.metric}, how);
  return labels;
}

}  // namespace tessera
