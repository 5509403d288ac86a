#include "host/kmeans/seeding/sampling.hpp"

#include "host/points/refusals.hpp"

namespace tessera {
namespace {

/// A pass over the rows' weights, with or without their distances.
using row_visitor = std::function<void(const kernels::point_rows&, const double* distances)>;
using row_pass = std::function<void(const row_visitor&)>;

row_pass over_weights(dataset& data) {
  return [&](const row_visitor& visit) {
    data.for_each({.points = data.shape().weighted},
                  [&](const kernels::point_rows& rows) { visit(rows, nullptr); });
  };
}

row_pass over_distances(clustering& clusters) {
  return [&](const row_visitor& visit) {
    clusters.for_each_distance([&](const kernels::point_rows& rows, const label_t*, const double* distances) {
      visit(rows, distances);
    });
  };
}

struct threshold {
  double priority;
  index_t rows;  ///< that reach it
};

threshold find_threshold(const job& work, const row_pass& pass, kernels::random_stream random,
                         index_t count) {
  const buffer bins = work.queue.zeros<std::int64_t>(kernels::priority_bins);
  pass([&](const kernels::point_rows& rows, const double* distances) {
    work.backend.count_priorities(work.queue, rows, distances, random, bins.as<std::int64_t>());
  });
  work.ranks.all_reduce(work.queue, bins.as<std::int64_t>(), kernels::priority_bins);
  const std::vector<std::int64_t> counts =
      work.queue.download(bins.as<std::int64_t>(), kernels::priority_bins);

  int bin = kernels::priority_bins;
  index_t rows = 0;
  while (bin > 0 && rows < count) rows += counts[--bin];
  return {kernels::lowest_in_bin(bin), rows};
}

row_sample collect(const job& work, const row_pass& pass, const kernels::sample_rule& rule,
                   index_t capacity) {
  const buffer taken = work.queue.allocate<kernels::sampled_row>(capacity);
  const buffer counter = work.queue.zeros<std::int64_t>(1);
  pass([&](const kernels::point_rows& rows, const double* distances) {
    work.backend.collect_sample(work.queue, rows, distances, rule, taken.as<kernels::sampled_row>(), capacity,
                                counter.as<std::int64_t>());
  });
  const index_t count = work.queue.download(counter.as<std::int64_t>(), 1).front();
  if (count > capacity) refuse_changed_values();
  row_sample sample = work.ranks.gather(work.queue.download(taken.as<kernels::sampled_row>(), count));
  if (sample.empty() && rule.by_weight < HUGE_VAL) refuse_changed_values();  // validation found some weight
  std::ranges::sort(sample, {}, &kernels::sampled_row::row);
  return sample;
}

}  // namespace

row_sample sample_by_weight(dataset& data, kernels::random_stream random, index_t count) {
  const threshold heavy = find_threshold(data.work(), over_weights(data), random, count);
  return collect(data.work(), over_weights(data), {random, heavy.priority}, heavy.rows);
}

double certain_weight(dataset& data, kernels::random_stream random, index_t count) {
  return find_threshold(data.work(), over_weights(data), random, count).priority;
}

row_sample sample_by_distance(clustering& clusters, kernels::random_stream random, index_t count,
                              bool also_by_weight) {
  dataset& data = clusters.data();
  const threshold heavy = also_by_weight ? find_threshold(data.work(), over_weights(data), random, count)
                                         : threshold{HUGE_VAL, 0};
  const threshold far = find_threshold(data.work(), over_distances(clusters), random, count);
  return collect(data.work(), over_distances(clusters), {random, heavy.priority, far.priority},
                 heavy.rows + far.rows);
}

center_matrix random_points(dataset& data, kernels::random_stream random, int count) {
  row_sample sample = sample_by_weight(data, random, count);
  std::ranges::stable_sort(sample, std::greater(), &kernels::sampled_row::priority);
  std::vector<index_t> rows(count);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = sample[i % sample.size()].row;
  return data.points(rows);
}

center_matrix far_points(clustering& clusters, kernels::random_stream random, int count, int most) {
  const row_sample sample = sample_by_distance(clusters, random, count, false);
  std::vector<index_t> rows(std::min<std::size_t>(sample.size(), most));
  if (rows.empty()) return {};
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = sample[i * sample.size() / rows.size()].row;
  return clusters.data().points(rows);
}

}  // namespace tessera
