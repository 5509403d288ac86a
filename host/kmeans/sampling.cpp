#include "host/kmeans/sampling.hpp"

#include <tessera/error.hpp>

namespace tessera {
namespace {

using row_visitor = std::function<void(const kernels::point_rows&, const double* distances)>;

void for_each(const clustering& state, bool with_distances, const row_visitor& visit) {
  if (with_distances)
    state.for_each_distance([&](const kernels::point_rows& rows, const label_t*, const double* distances) {
      visit(rows, distances);
    });
  else
    state.data().for_each([&](const device_batch& batch, label_t*) { visit(batch.rows(), nullptr); });
}

struct threshold {
  double priority;
  index_t rows;  ///< that reach it
};

threshold find_threshold(const clustering& state, kernels::random_stream random, index_t count,
                         bool by_distance) {
  const job& work = state.work();
  const buffer bins = work.on.zeros<std::int64_t>(kernels::priority_bins);
  for_each(state, by_distance, [&](const kernels::point_rows& rows, const double* distances) {
    work.steps.count_priorities(work.on, rows, distances, random, bins.as<std::int64_t>());
  });
  work.ranks.sum(work.on, bins.as<std::int64_t>(), kernels::priority_bins);
  const std::vector<std::int64_t> counts = work.on.download(bins.as<std::int64_t>(), kernels::priority_bins);

  int bin = kernels::priority_bins;
  index_t rows = 0;
  while (bin > 0 && rows < count) rows += counts[--bin];
  return {kernels::lowest_in_bin(bin), rows};
}

row_sample collect(const clustering& state, const kernels::sample_rule& rule, index_t capacity,
                   bool with_distances) {
  const job& work = state.work();
  const buffer taken = work.on.allocate<kernels::sampled_row>(capacity);
  const buffer counter = work.on.zeros<std::int64_t>(1);
  for_each(state, with_distances, [&](const kernels::point_rows& rows, const double* distances) {
    work.steps.collect_sample(work.on, rows, distances, rule, taken.as<kernels::sampled_row>(), capacity,
                              counter.as<std::int64_t>());
  });
  const index_t count = work.on.download(counter.as<std::int64_t>(), 1).front();
  if (count > capacity) throw input_error("points: the values changed while they were being read");
  row_sample sample = work.ranks.gather(work.on.download(taken.as<kernels::sampled_row>(), count));
  std::ranges::sort(sample, {}, &kernels::sampled_row::row);
  return sample;
}

}  // namespace

row_sample sample_by_weight(const clustering& state, kernels::random_stream random, index_t count) {
  const threshold heavy = find_threshold(state, random, count, false);
  return collect(state, {random, heavy.priority}, heavy.rows, false);
}

row_sample sample_by_weight_and_distance(const clustering& state, kernels::random_stream random,
                                         index_t count) {
  const threshold heavy = find_threshold(state, random, count, false);
  const threshold far = find_threshold(state, random, count, true);
  return collect(state, {random, heavy.priority, far.priority}, heavy.rows + far.rows, true);
}

}  // namespace tessera
