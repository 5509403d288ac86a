// Priority sampling, as in kernels/common/kmeans/sample.hpp, with a threshold for each cluster.
#include "host/kmeans/model/stratified.hpp"

#include <numeric>

namespace tessera {
namespace {

/// The fewest rows of a cluster. It takes two to measure a width.
index_t least_quota(index_t count, index_t k) { return std::clamp<index_t>(count / (4 * k), 2, 64); }

struct ranked_row {
  double priority;
  index_t row;
  index_t label;
  double weight;

  bool beats(const ranked_row& other) const {
    return priority != other.priority ? priority > other.priority : row < other.row;
  }
};

/// A cluster's rows of highest priority: its quota, and one more whose priority is the threshold.
class stratum {
 public:
  explicit stratum(index_t quota) : quota_(quota) {}

  /// A heap, with the lowest priority in front.
  const std::vector<ranked_row>& rows() const { return rows_; }

  void offer(const ranked_row& row) {
    if (std::ssize(rows_) > quota_) {
      if (!row.beats(rows_.front())) return;
      std::ranges::pop_heap(rows_, &ranked_row::beats);
      rows_.pop_back();
    }
    rows_.push_back(row);
    std::ranges::push_heap(rows_, &ranked_row::beats);
  }

  /// Appends the sample, whose weights add up to the cluster's.
  void draw(double cluster_weight, std::vector<stratified_row>& sample) {
    std::ranges::sort(rows_, &ranked_row::beats);
    const double threshold = std::ssize(rows_) > quota_ ? rows_.back().priority : 0;
    if (threshold > 0) rows_.pop_back();
    double total = 0;
    for (const ranked_row& taken : rows_) total += std::max(taken.weight, threshold);
    const double correction = threshold > 0 ? cluster_weight / total : 1;
    for (const ranked_row& taken : rows_)
      sample.push_back(
          {taken.row, taken.label, taken.weight, std::max(taken.weight, threshold) * correction});
  }

 private:
  index_t quota_;
  std::vector<ranked_row> rows_;
};

std::vector<stratum> empty_strata(const std::vector<double>& weights, index_t rows, index_t count) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<stratum> strata;
  strata.reserve(weights.size());
  for (const double weight : weights) {
    const auto share = static_cast<index_t>(weight / total * static_cast<double>(count));
    strata.emplace_back(rows <= count ? rows : std::max(share, least_quota(count, std::ssize(weights))));
  }
  return strata;
}

}  // namespace

index_t most_stratified_rows(index_t count, index_t k) { return count + k * least_quota(count, k); }

std::vector<stratified_row> stratified_sample(label_store& store, const std::vector<double>& cluster_weights,
                                              kernels::random_stream random, index_t count) {
  const dataset& data = store.data();
  const queue& on = data.work().queue;
  std::vector<stratum> own = empty_strata(cluster_weights, data.shape().rows, count);
  std::vector<stratum> all = own;
  store.read({.points = data.shape().weighted}, [&](const kernels::point_rows& rows,
                                                    const label_t* on_device) {
    const std::vector<label_t> labels = on.download(on_device, rows.count);
    const std::vector<double> weights = on.download(rows.weights, rows.weights != nullptr ? rows.count : 0);
    for (int i = 0; i < rows.count; ++i)
      if (const double weight = weights.empty() ? 1 : weights[i]; weight > 0)
        own[labels[i]].offer({weight / random.uniform(rows.first + i), rows.first + i, labels[i], weight});
  });

  std::vector<ranked_row> offers;
  for (const stratum& cluster : own) offers.append_range(cluster.rows());
  for (const ranked_row& row : data.work().ranks.gather(offers)) all[row.label].offer(row);

  std::vector<stratified_row> sample;
  for (std::size_t cluster = 0; cluster < all.size(); ++cluster)
    all[cluster].draw(cluster_weights[cluster], sample);
  std::ranges::sort(sample, {}, &stratified_row::row);
  return sample;
}

}  // namespace tessera
