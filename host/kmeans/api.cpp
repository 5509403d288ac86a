// The public calls: each chooses its devices and a source, and hands over to fit.hpp.
#include <tessera/ranks.hpp>

#include "host/comm/agreement.hpp"
#include "host/comm/group_member.hpp"
#include "host/kmeans/checks/consistency.hpp"
#include "host/kmeans/fit.hpp"
#include "host/kmeans/several_gpus.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {
namespace {

void refuse_weights_beside_source(const kmeans_options& options) {
  if (!options.weights.empty())
    refuse({errc::bad_option, "weights"}, "the rows of a source get their weights from that source");
}

kmeans_model fit_anywhere(row_source& source, const kmeans_options& options, const execution& how) {
  if (devices_in(how.device).size() > 1) return fit_on_several_gpus(source, options, how);
  kmeans_model model;
  run_alone(source, how, [&](const job& work) { model = fit(work, source, options); });
  return model;
}

kmeans_model fit_as_rank(const job& work, row_source& source, const kmeans_options& options) {
  require_same_options(work, options);
  return fit(work, source, options);
}

void take_in(const job& work, kmeans_model& model, matrix_view points, const kmeans_options& options) {
  memory_source source(points, options.weights);
  const bool first = model.centers.rows() == 0;
  require_same_on_all_ranks(work.ranks, {{"whether the model has centers", first ? "no" : "yes"}});
  require_same_options(work, first ? options : kmeans_options{.seed = options.seed});
  model = first ? fit(work, source, options) : fit_further(work, source, model, options);
  if (first) model.iterations = 1;
}

void check_outputs(matrix_view points, std::span<label_t> labels, const predict_options& options) {
  if (!options.squared) throw input_error("squared is false, but only all_distances can take roots");
  const std::span<double> distances = options.distances_out;
  check_length("labels", labels.size(), points.rows());
  if (!distances.empty()) check_length("distances_out", distances.size(), points.rows());
}

void label_into(const job& work, matrix_view points, matrix_view centers, std::span<label_t> labels,
                const predict_options& options) {
  const std::span<double> distances = options.distances_out;
  check_outputs(points, labels, options);
  require_same_centers(work, centers, options.metric);
  memory_source source(points);
  index_t done = 0;
  label_rows(work, source, centers,
             {options.metric, !distances.empty(), options.scaling, by_reference(options.on_progress)},
             [&](index_t, auto found, auto measured) {
               work.queue.copy(&labels[done], found.data(), found.size_bytes());
               if (!measured.empty())
                 work.queue.copy(&distances[done], measured.data(), measured.size_bytes());
               done += std::ssize(found);
             });
}

void label_for_sink(const job& work, row_source& points, matrix_view centers, const prediction_sink& take,
                    const stream_predict_options& options) {
  require_same_centers(work, centers, options.metric);
  label_rows(work, points, centers, options, [&](index_t first, auto found, auto measured) {
    take(first, work.queue.download(found.data(), std::ssize(found)),
         work.queue.download(measured.data(), std::ssize(measured)));
  });
}

}  // namespace

kmeans_model kmeans(matrix_view points, const kmeans_options& options, const execution& how) {
  memory_source source(points, options.weights);
  return fit_anywhere(source, options, how);
}

kmeans_model kmeans(row_source& points, const kmeans_options& options, const execution& how) {
  refuse_weights_beside_source(options);
  return fit_anywhere(points, options, how);
}

kmeans_model kmeans(const rank_group& ranks, const rank_view& own_points, const kmeans_options& options) {
  kmeans_model model;
  run_as_rank(ranks, [&](const job& work) {
    memory_source source(own_points.get(), options.weights);
    model = fit_as_rank(work, source, options);
  });
  return model;
}

kmeans_model kmeans(const rank_group& ranks, row_source& own_points, const kmeans_options& options) {
  kmeans_model model;
  run_as_rank(ranks, [&](const job& work) {
    refuse_weights_beside_source(options);
    model = fit_as_rank(work, own_points, options);
  });
  return model;
}

void partial_fit(kmeans_model& model, matrix_view points, const kmeans_options& options,
                 const execution& how) {
  run_alone(memory_source(points), how, [&](const job& work) { take_in(work, model, points, options); });
}

void partial_fit(const rank_group& ranks, kmeans_model& model, const rank_view& own_points,
                 const kmeans_options& options) {
  kmeans_model next = model;  // another rank may yet fail
  run_as_rank(ranks, [&](const job& work) { take_in(work, next, own_points.get(), options); });
  model = std::move(next);
}

matrix all_distances(matrix_view points, matrix_view centers, const predict_options& options,
                     const execution& how) {
  memory_source source(points);
  return all_distances(source, centers, options, how);
}

matrix all_distances(row_source& points, matrix_view centers, const predict_options& options,
                     const execution& how) {
  execution on_cpu = how;
  on_cpu.device = device::cpu();
  matrix distances;
  run_alone(points, on_cpu,
            [&](const job& work) { distances = measure_all(work, points, centers, options); });
  return distances;
}

void predict(matrix_view points, matrix_view centers, std::span<label_t> labels,
             const predict_options& options, const execution& how) {
  if (devices_in(how.device).size() == 1)
    return run_alone(memory_source(points), how,
                     [&](const job& work) { label_into(work, points, centers, labels, options); });
  check_outputs(points, labels, options);
  predict_on_several_gpus(points, centers, labels, options, how);
}

void predict(row_source& points, matrix_view centers, const prediction_sink& take,
             const stream_predict_options& options, const execution& how) {
  run_alone(points, how, [&](const job& work) { label_for_sink(work, points, centers, take, options); });
}

void predict(const rank_group& ranks, const rank_view& own_points, const rank_view& centers,
             std::span<label_t> labels, const predict_options& options) {
  run_as_rank(ranks,
              [&](const job& work) { label_into(work, own_points.get(), centers.get(), labels, options); });
}

void predict(const rank_group& ranks, row_source& own_points, const rank_view& centers,
             const prediction_sink& take, const stream_predict_options& options) {
  run_as_rank(ranks,
              [&](const job& work) { label_for_sink(work, own_points, centers.get(), take, options); });
}

std::vector<label_t> predict(matrix_view points, const kmeans_model& model, const execution& how) {
  std::vector<label_t> labels(points.rows());
  predict(points, model.centers, labels, {.metric = model.metric, .scaling = model.scaling}, how);
  return labels;
}

}  // namespace tessera
