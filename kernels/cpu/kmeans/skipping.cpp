#include "kernels/cpu/kmeans/skipping.hpp"

#include "kernels/cpu/kmeans/row_order.hpp"
#include "kernels/cpu/kmeans/tuning.hpp"

namespace tessera::kernels::cpu {
namespace {

int gap_pitch(int k) { return round_up(k, 16); }

void forget_labels(const queue& on, const buffer& labels) {
  static_assert(no_label == -1);
  on.fill(labels.data(), 0xff, labels.size());
}

}  // namespace

void skip_state::restart(const queue& on) {
  schedule_ = {};
  gaps_ = {};
  anchors_ = {};
  forget_labels(on, known_labels_);
  last_words_.clear();
}

tile_gaps skip_state::begin(const pass& now, const gap_finder& find_gaps) {
  const row_tiles tiles = tiles_in(now.rounded.copy, now.rows.columns);
  const index_t tile_count = ceil_div(now.rows.count, tiles.height);
  const int pitch = gap_pitch(now.centers.k);
  if (!last_words_.empty()) measure_drift(now.centers);

  if (gaps_.size() == 0 && !last_words_.empty()) {
    buffer order = order_by_cluster(now.on, now.labels, now.rows.count, now.centers);
    const double share = expected_share(now, order, find_gaps);
    schedule_.postpone(share < 0.9);
    if (share * tuning::cost_with_gaps(tiles.pairs) < tuning::skipping_pays_below) {
      order_ = std::move(order);
      known_labels_ = now.on.allocate<label_t>(tile_count * tiles.height);
      forget_labels(now.on, known_labels_);
      round_in_order(now.on, now.rows, order_.as<int>(), now.rounded);
      gaps_ = now.on.zeros<float>(tile_count * pitch);
      anchors_ = now.on.allocate<label_t>(tile_count * tiles.height);
      filled_ = false;
    }
  }
  used_gaps_ = gaps_.size() > 0 && filled_;
  return {gaps_.as<float>(), anchors_.as<label_t>(), pitch, filled_ ? drift_.data() : nullptr,
          anchor_drift_.data()};
}

void skip_state::end(const pass& now, double scored) {
  schedule_.count_pass();
  filled_ = true;
  if (used_gaps_ && !schedule_.on_trial() && scored * tuning::cost_with_gaps(now.centers.pairs) > 1) {
    gaps_ = {};
    schedule_.postpone(true);
  }
  if (gaps_.size() > 0 || worth_a_probe(now))
    last_words_ = now.centers.words;
  else
    last_words_.clear();
}

void skip_state::measure_drift(const rounded_centers& centers) {
  drift_.assign(gap_pitch(centers.k), 0);
  anchor_drift_.resize(centers.k);
  for (int center = 0; center < centers.k; ++center) {
    const std::int32_t* before = &last_words_[index_t{center} * centers.pairs];
    drift_[center] = std::sqrt(static_cast<float>(squared_distance(before, centers[center], centers.pairs)));
    anchor_drift_[center] = std::isinf(centers.residuals[center]) ? HUGE_VALF : drift_[center];
  }
}

bool skip_state::worth_a_probe(const pass& now) const {
  const row_tiles tiles = tiles_in(nullptr, now.rows.columns);
  const index_t row_bytes = 3 * sizeof(int) + gap_pitch(now.centers.k) * sizeof(float) / tiles.height;
  return now.rows.count >= tuning::fewest_skipping_tiles(now.centers.k, now.centers.outside) * tiles.height &&
         row_bytes <= std::min(now.rounded.cache_bytes_per_row, tuning::most_gap_bytes(tiles.pairs)) &&
         schedule_.probe_due(now.most_passes, tuning::passes_to_reorder(now.centers.k, tiles.pairs));
}

// Finds the gaps of a few tiles as they would be in `order`. A gap lasts about gap / drift passes.
double skip_state::expected_share(const pass& now, const buffer& order, const gap_finder& find_gaps) const {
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
  round_in_order(now.on, sample, chosen.data(), {copy.data(), now.rounded.frame});

  const int pitch = gap_pitch(k);
  std::vector<float> gaps(index_t{probes} * pitch);
  std::vector<label_t> anchors(sample.count);
  find_gaps(tiles_in(copy.data(), sample.columns), probes,
            {gaps.data(), anchors.data(), pitch, nullptr, nullptr});

  double scores = 0;
  for (int probe = 0; probe < probes; ++probe) {
    float anchor_drift = 0;
    for (int lane = 0; lane < height; ++lane)
      anchor_drift = std::max(anchor_drift, drift_[anchors[probe * height + lane]]);
    for (int center = 0; center < k; ++center) {
      const double shrinks = tuning::drift_to_come(schedule_.passes()) * (drift_[center] + anchor_drift);
      const double gap = gaps[probe * pitch + center];
      scores += gap > shrinks ? shrinks / gap : 1;
    }
  }
  return scores / probes / k;
}

}  // namespace tessera::kernels::cpu
