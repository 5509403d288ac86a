#include "kernels/cpu/kmeans/skipping.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/common/kmeans/label_sort.hpp"
#include "kernels/cpu/kmeans/tuning.hpp"

namespace tessera::kernels::cpu {
namespace {

/// Bisects the clusters recursively between two that lie far apart. Where the splits stay very uneven, the
/// depth runs out and the rest keeps its order.
void arrange(std::span<int> clusters, const rounded_centers& centers, std::vector<std::int64_t>& to_end,
             int depth) {
  if (clusters.size() <= 2 || depth == 0) return;
  const auto farthest_from = [&](int origin) {
    for (const int cluster : clusters)
      to_end[cluster] = squared_distance(centers[origin], centers[cluster], centers.pairs);
    return *std::ranges::max_element(clusters, {}, [&](int cluster) { return to_end[cluster]; });
  };
  const int other_end = farthest_from(farthest_from(clusters.front()));
  const auto other_side = std::ranges::partition(clusters, [&](int cluster) {
    return to_end[cluster] <= squared_distance(centers[other_end], centers[cluster], centers.pairs);
  });
  if (other_side.empty()) return;
  arrange(clusters.first(clusters.size() - other_side.size()), centers, to_end, depth - 1);
  arrange(other_side, centers, to_end, depth - 1);
}

/// Returns the rows' numbers, cluster by cluster, with nearby clusters next to each other.
buffer order_by_cluster(const queue& on, const label_t* labels, int rows, const rounded_centers& centers) {
  std::vector<int> clusters(centers.k);
  std::ranges::iota(clusters, 0);
  std::vector<std::int64_t> to_end(centers.k);
  arrange(clusters, centers, to_end, 2 * static_cast<int>(std::bit_width<unsigned>(centers.k)));
  return sort_by_label(on.threads(), {labels, labels + rows}, clusters).order;
}

int bound_pitch(int k) { return round_up(k, 16); }

void forget_labels(const queue& on, const buffer& labels) {
  static_assert(no_label == -1);
  on.fill(labels.data(), 0xff, labels.size());
}

}  // namespace

void skip_state::restart(const queue& on) {
  schedule_ = {};
  lower_bounds_ = {};
  anchors_ = {};
  forget_labels(on, known_labels_);
  last_words_.clear();
}

tile_lower_bounds skip_state::begin(const pass& now, const bound_finder& find_bounds) {
  const row_tiles tiles = tiles_in(now.rounded.copy, now.rows.columns);
  const index_t tile_count = ceil_div(now.rows.count, tiles.height);
  const int pitch = bound_pitch(now.centers.k);
  if (!last_words_.empty()) measure_drift(now.centers);

  if (lower_bounds_.size() == 0 && !last_words_.empty()) {
    buffer order = order_by_cluster(now.on, now.labels, now.rows.count, now.centers);
    const double fraction = expected_fraction(now, order, find_bounds);
    schedule_.postpone(fraction < 0.9);
    if (fraction * tuning::cost_with_bounds(tiles.pairs) < tuning::skipping_pays_below) {
      order_ = std::move(order);
      known_labels_ = now.on.allocate<label_t>(tile_count * tiles.height);
      forget_labels(now.on, known_labels_);
      round_in_order(now.on, now.rows, order_.as<int>(), now.rounded);
      lower_bounds_ = now.on.zeros<float>(tile_count * pitch);
      anchors_ = now.on.allocate<label_t>(tile_count * tiles.height);
      filled_ = false;
    }
  }
  used_bounds_ = lower_bounds_.size() > 0 && filled_;
  return {lower_bounds_.as<float>(), anchors_.as<label_t>(), pitch, filled_ ? drift_.data() : nullptr,
          anchor_drift_.data()};
}

void skip_state::end(const pass& now, double scored) {
  schedule_.count_pass();
  filled_ = true;
  if (used_bounds_ && !schedule_.on_trial() && scored * tuning::cost_with_bounds(now.centers.pairs) > 1) {
    lower_bounds_ = {};
    schedule_.postpone(true);
  }
  if (lower_bounds_.size() > 0 || worth_a_probe(now))
    last_words_ = now.centers.words;
  else
    last_words_.clear();
}

void skip_state::measure_drift(const rounded_centers& centers) {
  drift_.assign(bound_pitch(centers.k), 0);
  anchor_drift_.resize(centers.k);
  for (int center = 0; center < centers.k; ++center) {
    const std::int32_t* before = &last_words_[index_t{center} * centers.pairs];
    drift_[center] = std::sqrt(static_cast<float>(squared_distance(before, centers[center], centers.pairs)));
    anchor_drift_[center] = std::isinf(centers.residuals[center]) ? HUGE_VALF : drift_[center];
  }
}

bool skip_state::worth_a_probe(const pass& now) const {
  const row_tiles tiles = tiles_in(nullptr, now.rows.columns);
  const index_t row_bytes = 3 * sizeof(int) + bound_pitch(now.centers.k) * sizeof(float) / tiles.height;
  return now.rows.count >= tuning::fewest_skipping_tiles(now.centers.k, now.centers.outside) * tiles.height &&
         row_bytes <= std::min(now.rounded.cache_bytes_per_row, tuning::most_bound_bytes(tiles.pairs)) &&
         schedule_.probe_due(now.most_passes, tuning::passes_to_reorder(now.centers.k, tiles.pairs));
}

// Estimates the fraction of scores left, from a few tiles in `order`. A bound lasts bound / drift passes.
double skip_state::expected_fraction(const pass& now, const buffer& order,
                                     const bound_finder& find_bounds) const {
  constexpr int probes = tuning::probe_tiles;
  const int k = now.centers.k;
  const int height = tiles_in(nullptr, now.rows.columns).height;
  std::vector<int> chosen;
  for (int probe = 0; probe < probes; ++probe) {
    const int* first = order.as<int>() + index_t{now.rows.count - height} * (2 * probe + 1) / (2 * probes);
    chosen.insert(chosen.end(), first, first + height);
  }
  point_rows sample = now.rows;
  sample.count = probes * height;
  const buffer copy(copy_bytes(sample.count, sample.columns));
  round_in_order(now.on, sample, chosen.data(), {copy.data(), now.rounded.quantizer});

  const int pitch = bound_pitch(k);
  std::vector<float> lower_bounds(index_t{probes} * pitch);
  std::vector<label_t> anchors(sample.count);
  find_bounds(tiles_in(copy.data(), sample.columns), probes,
              {lower_bounds.data(), anchors.data(), pitch, nullptr, nullptr});

  double scores = 0;
  for (int probe = 0; probe < probes; ++probe) {
    float anchor_drift = 0;
    for (int lane = 0; lane < height; ++lane)
      anchor_drift = std::max(anchor_drift, drift_[anchors[probe * height + lane]]);
    for (int center = 0; center < k; ++center) {
      const double shrinks = tuning::drift_to_come(schedule_.passes()) * (drift_[center] + anchor_drift);
      const double lower_bound = lower_bounds[probe * pitch + center];
      scores += lower_bound > shrinks ? shrinks / lower_bound : 1;
    }
  }
  return scores / probes / k;
}

}  // namespace tessera::kernels::cpu
