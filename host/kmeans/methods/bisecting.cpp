// Bisecting k-means (Steinbach, Karypis and Kumar, 2000) on a sample. The heaviest cluster is split by
// 2-means until there are k, so a row meets about 2 log k centers and not k.
#include <set>

#include "host/kmeans/fit.hpp"
#include "host/kmeans/methods/method.hpp"
#include "host/kmeans/seeding/importance_sample.hpp"
#include "host/kmeans/seeding/parallel.hpp"
#include "host/kmeans/seeding/sample_set.hpp"
#include "host/points/download.hpp"
#include "host/runtime/stopwatch.hpp"
#include "host/runtime/trace.hpp"
#include "host/runtime/workers.hpp"

namespace tessera {
namespace {

/// A cluster of so many values is split by the job's whole device. Smaller ones get a CPU thread each.
constexpr index_t large_values = 1 << 21;

index_t sample_size(const job_shape& shape, int k) {
  return std::min<index_t>(
      {std::max<index_t>(64 * index_t{k}, std::clamp((1 << 20) / shape.columns, 1024, 1 << 16)), shape.rows,
       1 << 30});
}

/// What a split takes beyond its rows: their 16-bit copy, and a sample for seeding.
index_t working_bytes(index_t rows, index_t columns) {
  return (rows + 12 * std::min<index_t>(rows, std::max<index_t>((1 << 18) / columns, 1024))) *
             (2 * columns + 128) +
         4096 * columns + (1 << 20);
}

/// A cluster. Its rows lie side by side in the sample.
struct node {
  int first;
  int count;
  double weight;
  kernels::random_stream random;
  center_matrix center = {};  ///< one row
  bool tried = false;
  std::vector<node> halves = {};  ///< none if its rows are all alike
};

struct heavier {
  bool operator()(const node* a, const node* b) const {
    return a->weight != b->weight ? a->weight > b->weight : a->first < b->first;
  }
};

class bisector {
 public:
  bisector(dataset& data, const row_sample& chosen, const kmeans_options& options)
      : how_(data.work().queue.how()),
        options_(options),
        points_(host_copy_of_rows(data, chosen)),
        weights_(unequal_weights(chosen)) {}

  center_matrix grow(int k, kernels::random_stream random, progress_reporter& progress) {
    node root{0, static_cast<int>(points_.rows()), 0, random};
    root.center = widened(host_, two_or_one_means(root, 1, how_for(root, how_.threads)).centers);
    std::set<node*, heavier> open = {&root};
    std::vector<node*> leaves;
    for (int count = 1; count < k && !open.empty();) {
      if (!(*open.begin())->tried) {
        progress.report_seeds(count);
        split_heaviest(open, k - count);
      }
      node* heaviest = open.extract(open.begin()).value();
      if (heaviest->halves.empty()) leaves.push_back(heaviest);
      for (node& half : heaviest->halves) open.insert(&half);
      if (!heaviest->halves.empty()) ++count;
    }

    leaves.append_range(open);
    std::ranges::sort(leaves, {}, &node::first);
    center_matrix centers(0, static_cast<int>(points_.columns()));
    for (const node* leaf : leaves) centers.append(leaf->center);
    centers.repeat_up_to(k);
    return centers;
  }

 private:
  index_t row_bytes() const { return points_.columns() * static_cast<index_t>(size_of(points_.type())); }
  bool is_large(const node& cluster) const { return cluster.count * points_.columns() >= large_values; }
  execution how_for(const node& cluster, int threads) const {
    return is_large(cluster)
               ? how_
               : execution{
                     .device = device::cpu(), .threads = threads, .scratch = how_.scratch, .host_data = true};
  }

  // A split depends on its own rows alone, so those that are likely to come next can be made side by side.
  void split_heaviest(const std::set<node*, heavier>& open, int most) {
    std::vector<node*> small;
    for (node* cluster : open) {
      if (most-- == 0 || cluster->weight < (*open.begin())->weight / 2) break;
      if (cluster->tried) continue;
      if (is_large(*cluster)) return split(*cluster, how_);
      small.push_back(cluster);
    }
    parallel_for(how_.threads, std::ssize(small), 1, [&](index_t next, index_t) {
      split(*small[next], how_for(*small[next], small.size() == 1 ? how_.threads : 1));
    });
  }

  kmeans_model two_or_one_means(const node& cluster, int k, const execution& how) const {
    memory_source rows(points_.view().slice(cluster.first, cluster.count),
                       weights_.empty() ? std::span<const double>()
                                        : std::span(weights_).subspan(cluster.first, cluster.count));
    alone ranks;
    job work(how, ranks);
    work.granted_bytes = working_bytes(cluster.count, points_.columns()) +
                         (how.device.is_cuda() ? cluster.count * row_bytes() : 0);
    return fit_subset(work, rows,
                      {.k = k,
                       .init = options_.init,
                       .refine = false,
                       .seed = cluster.random.key,
                       .max_iterations = options_.max_iterations,
                       .tolerance = options_.tolerance,
                       .metric = options_.metric});
  }

  void split(node& cluster, const execution& how) {
    cluster.tried = true;
    if (cluster.count < 2) return;
    kmeans_model model = two_or_one_means(cluster, 2, how);
    if (model.sizes[0] == 0 || model.sizes[1] == 0) return;

    std::vector<label_t>& labels = model.labels;
    for (int low = 0, high = cluster.count - 1; low < model.sizes[0]; ++low) {
      if (labels[low] == 0) continue;
      while (labels[high] == 1) --high;
      swap_rows(cluster.first + low, cluster.first + high--);
    }
    for (int half = 0, first = cluster.first; half < 2; first += cluster.halves[half++].count)
      cluster.halves.push_back({first, static_cast<int>(model.sizes[half]), model.weights[half],
                                cluster.random.branch(half),
                                widened(host_, model.centers.view().slice(half, 1))});
  }

  void swap_rows(int a, int b) {
    const index_t bytes = row_bytes();
    auto* rows = static_cast<std::byte*>(points_.data());
    std::swap_ranges(rows + a * bytes, rows + (a + 1) * bytes, rows + b * bytes);
    if (!weights_.empty()) std::swap(weights_[a], weights_[b]);
  }

  execution how_;
  queue host_{{.device = device::cpu(), .host_data = true}};
  const kmeans_options& options_;
  matrix points_;
  std::vector<double> weights_;
};

class bisecting_method final : public kmeans_method {
 public:
  explicit bisecting_method(const method_setup& setup) : options_(setup.options), k_(setup.k) {}

  void plan(const job_shape& shape, workload& load) const override {
    const index_t rows = std::min(sample_size(shape, k_) / 2 * 3, shape.rows);
    load.callers_k = k_;
    load.k = std::max(k_, most_candidates(rough_k()));
    load.other_bytes += rows * shape.row_bytes() + working_bytes(rows, shape.columns);
  }

  method_start start(dataset& data, int restart) override {
    const traced phase("bisect");
    const stopwatch time;
    const kernels::random_stream random = stream_for(options_.seed, draws::bisecting).branch(restart);
    progress_reporter& progress = *data.work().progress;
    progress.report_seeds(0);
    const row_sample sample = importance_sample(data, sample_size(data.shape(), k_), rough_k(), random);
    return {{bisector(data, sample, options_).grow(k_, random.branch(2), progress)}, time.seconds()};
  }

  /// The iterations stop at once, unless a cluster was refilled or the error fell by a tenth.
  stop_rule final_iterations() const override { return {options_.max_iterations, 1}; }

 private:
  int rough_k() const { return std::min(k_, few_rough_seeds); }

  const kmeans_options& options_;
  int k_;
};

}  // namespace

std::unique_ptr<kmeans_method> make_bisecting(const method_setup& setup) {
  return std::make_unique<bisecting_method>(setup);
}

}  // namespace tessera
