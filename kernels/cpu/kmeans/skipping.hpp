// Skips scores exactly by Elkan's bounds (2003), kept for a tile of rows in place of a single row.
//
// A row's anchor is the center with its lowest score. For each tile and center c, with rounding allowed for,
// lower_bound <= d(x, c) - d(x, anchor(x)) for all rows x of the tile. When the centers move, lower_bound -=
// drift(c) + the largest drift among the tile's anchors. While lower_bound > 0, c cannot be the nearest to
// any of those rows, and gets no score.
//
// The bounds are tight only where a tile holds neighbours, so the 16-bit copy is sorted by cluster.
#pragma once
#include <functional>

#include "kernels/backend.hpp"
#include "kernels/common/kmeans/skip_schedule.hpp"
#include "kernels/cpu/kmeans/round.hpp"

namespace tessera::kernels::cpu {

struct tile_lower_bounds {
  float* values = nullptr;  ///< [tiles][pitch]; null while skipping is off
  label_t* anchors;         ///< in the order of the copy
  int pitch;
  const float* drift;         ///< each center's move since the last pass; null until there are bounds
  const float* anchor_drift;  ///< the same, or infinite for a center that gives no upper bound
};

/// Holds one batch's bounds between passes, and decides when skipping pays.
class skip_state final : public batch_cache {
 public:
  /// Fills in the lower bounds of the first `count` tiles.
  using bound_finder = std::function<void(const row_tiles&, int count, const tile_lower_bounds&)>;

  struct pass {
    const queue& on;
    const point_rows& rows;
    const rounded_batch& rounded;
    const rounded_centers& centers;
    const label_t* labels;
    int most_passes;
  };

  /// Returns the row at each place in the copy, or null while the rows have their own order.
  const int* order() const { return order_.as<int>(); }

  /// Once there is an order, this caches the label at each place, or `no_label`. It spares scattered reads.
  label_t* known_labels() const { return known_labels_.as<label_t>(); }

  /// Forgets all but the order, which suits any centers.
  void restart(const queue& on);

  /// Returns the bounds for this pass, if they are worth keeping. It may reorder the copy.
  tile_lower_bounds begin(const pass& now, const bound_finder& find_bounds);

  /// `scored` is the fraction of all pairs of tile and center that the pass scored.
  void end(const pass& now, double scored);

 private:
  void measure_drift(const rounded_centers& centers);
  bool worth_a_probe(const pass& now) const;
  double expected_fraction(const pass& now, const buffer& order, const bound_finder& find_bounds) const;

  skip_schedule schedule_;
  buffer order_;
  buffer known_labels_;
  buffer lower_bounds_;
  buffer anchors_;
  bool filled_ = false;
  bool used_bounds_ = false;
  std::vector<std::int32_t> last_words_;
  std::vector<float> drift_;
  std::vector<float> anchor_drift_;
};

}  // namespace tessera::kernels::cpu
