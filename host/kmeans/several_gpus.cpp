#include "host/kmeans/several_gpus.hpp"

#include <atomic>
#include <mutex>

#include <tessera/ranks.hpp>

#include "host/comm/group_member.hpp"
#include "host/kmeans/options.hpp"
#include "host/points/refusals.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/index_range.hpp"
#include "host/runtime/poll.hpp"
#include "host/runtime/resolve.hpp"

namespace tessera {
namespace {

class source_slice final : public row_source {
 public:
  source_slice(row_source& whole, index_range rows, std::mutex& reading)
      : whole_(whole), rows_(rows), reading_(reading) {}

  source_shape shape() const override {
    const std::scoped_lock one_at_a_time(reading_);
    source_shape shape = whole_.shape();
    shape.rows = rows_.count;
    return shape;
  }

  void read(index_t first, index_t count, void* points, double* weights) override {
    const std::scoped_lock one_at_a_time(reading_);
    whole_.read(rows_.first + first, count, points, weights);
  }

  std::optional<row_batch> in_memory() const override {
    const std::scoped_lock one_at_a_time(reading_);
    const std::optional<row_batch> all = whole_.in_memory();
    if (!all) return {};
    return row_batch{all->points.slice(rows_.first, rows_.count),
                     all->weights != nullptr ? all->weights + rows_.first : nullptr};
  }

  std::optional<error_place> locate(const error_fields& refused) const override {
    const std::scoped_lock one_at_a_time(reading_);
    error_fields in_whole = refused;
    if (in_whole.row) *in_whole.row += rows_.first;
    return whole_.locate(in_whole);
  }

 private:
  row_source& whole_;
  index_range rows_;
  std::mutex& reading_;
};

/// Lets a rank's labels through once those of all earlier rows have passed.
label_sink in_turn(const label_sink& sink, std::atomic<index_t>& next_row, const rank_group& ranks) {
  return [&](index_t first_row, std::span<const label_t> labels) {
    queue idle({.device = device::cpu()});
    ranks.member().watch(idle);
    poll_until([&] {
      idle.wait();  // throws if the rank whose turn it is has failed
      return next_row == first_row;
    });
    sink(first_row, labels);
    next_row += std::ssize(labels);
  };
}

void run_on_each_gpu(const void* data, index_t rows, const execution& how,
                     const std::function<void(const rank_group&, index_range)>& work) {
  queue(resolve(how, data)).wait();  // the caller's stream may still be writing what the GPUs will read
  run_on_each(
      {how.device},
      [&](const rank_group& ranks) { work(ranks, index_range::of(rows, ranks.rank(), ranks.size())); }, how);
}

}  // namespace

void run_on_shares(row_source& source, const execution& how,
                   const std::function<void(const job&, row_source&)>& run) {
  if (devices_in(how.device).size() == 1)
    return run_alone(source, how, [&](const job& work) { run(work, source); });
  std::mutex reading;
  const void* const data = source.in_memory().value_or(row_batch{}).points.data();
  run_on_each_gpu(data, source.shape().rows, how, [&](const rank_group& ranks, index_range rows) {
    source_slice own(source, rows, reading);
    run_as_rank(ranks, [&](const job& work) { run(work, own); });
  });
}

kmeans_model fit_on_several_gpus(row_source& source, const kmeans_options& options, const execution& how) {
  const default_float_mode mode;
  const source_shape shape = source.shape();
  with_source_places(source, [&](job_shape&) {
    check_points(shape);
    checked_k(options, shape.rows, shape.columns);
  });
  if (!options.labels_out.empty()) check_length("labels_out", options.labels_out.size(), shape.rows);
  std::vector<label_t> labels(options.labels_out.empty() && !options.on_labels ? shape.rows : 0);

  kmeans_model model;
  std::mutex reading;
  std::atomic<index_t> next_row = 0;
  const void* const data = source.in_memory().value_or(row_batch{}).points.data();
  run_on_each_gpu(data, shape.rows, how, [&](const rank_group& ranks, index_range rows) {
    kmeans_options own = options;
    own.weights = {};
    own.labels_out = rows.in(labels.empty() ? options.labels_out : std::span(labels));
    if (options.on_labels) own.on_labels = in_turn(options.on_labels, next_row, ranks);
    own.on_progress = ranks.rank() == 0 ? by_reference(options.on_progress) : nullptr;  // the calling thread
    source_slice points(source, rows, reading);
    kmeans_model found = kmeans(ranks, points, own);
    if (ranks.rank() == 0) model = std::move(found);
  });

  std::vector<int> ordinals;
  for (const device gpu : devices_in(how.device)) ordinals.push_back(gpu.ordinal);
  model.device = device::gpus(ordinals);
  model.labels = std::move(labels);
  return model;
}

void predict_on_several_gpus(matrix_view points, matrix_view centers, std::span<label_t> labels,
                             const predict_options& options, const execution& how) {
  run_on_each_gpu(points.data(), points.rows(), how, [&](const rank_group& ranks, index_range rows) {
    predict(ranks, points.slice(rows.first, rows.count), centers, rows.in(labels),
            {options.metric, rows.in(options.distances_out), options.scaling, true,
             ranks.rank() == 0 ? by_reference(options.on_progress) : nullptr});
  });
}

}  // namespace tessera
