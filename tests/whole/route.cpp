#include "tests/whole/route.hpp"

#include <mutex>

#include "host/runtime/index_range.hpp"

namespace tessera::testing {

kmeans_model route::fit(row_source& source, const kmeans_options& options) const {
  const source_shape shape = source.shape();
  std::mutex reading;
  const auto rows_of = [&](index_range own) {
    return callback_source({shape.type, own.count, shape.columns, shape.weighted},
                           [&, own](index_t first, auto... rest) {
                             const std::scoped_lock one_at_a_time(reading);
                             source.read(own.first + first, rest...);
                           });
  };
  callback_source whole = rows_of({0, shape.rows});
  execution how{.device = ranks.front(), .threads = threads, .memory = memory};
  if (streamed) {
    kmeans_options fresh = options;
    fresh.checkpoint = {};
    fresh.on_progress = {};
    // Batches of the least budget would take long on large data.
    how.memory = least_memory(whole, fresh, how) + shape.rows * shape.columns * size_of(shape.type) / 4;
    if (!on_gpu()) how.memory *= ranks.size();  // they share the host
  }
  if (ranks.size() == 1) return kmeans(streamed ? whole : source, options, how);

  std::vector<label_t> labels(shape.rows);
  kmeans_model model;
  run_on_each(
      ranks,
      [&](const rank_group& group) {
        const index_range own = index_range::of(shape.rows, group.rank(), group.size());
        callback_source rows = rows_of(own);
        kmeans_options mine = options;
        mine.labels_out = own.in(std::span(labels));
        if (group.rank() != 0) mine.on_progress = {};
        kmeans_model found = kmeans(group, rows, mine);
        if (group.rank() == 0) model = std::move(found);
      },
      how);
  model.labels = std::move(labels);
  return model;
}

kmeans_model route::fit(matrix_view points, kmeans_options options) const {
  if (plain())
    return kmeans(points, options, {.device = ranks.front(), .threads = threads, .memory = memory});
  memory_source source(points, std::exchange(options.weights, {}));
  return fit(source, options);
}

std::vector<route> all_routes() {
  const device cpu = device::cpu();
  std::vector<route> all = {{"cpu", {cpu}}, {"cpu_streamed", {cpu}, true}, {"cpu_ranks", {cpu, cpu, cpu}}};
#ifdef TESSERA_HAS_CUDA
  all.insert(all.end(), {{"cuda", {device::cuda()}}, {"cuda_streamed", {device::cuda()}, true}});
#endif
#ifdef TESSERA_HAS_NCCL
  all.push_back({"cuda_ranks", {device::cuda(0), device::cuda(1)}});
#endif
  return all;
}

}  // namespace tessera::testing
