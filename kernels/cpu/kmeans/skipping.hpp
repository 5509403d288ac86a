// Exact skipping of scores, with Elkan's bounds kept for a tile of rows in place of a row.
//
// A row's anchor is the center with its lowest score. For each tile and center there is a gap: the least,
// over the tile's rows, by which that center is farther than the anchor, less all that rounding can hide.
// When centers move, a gap shrinks by the center's drift and by the largest drift among the tile's anchors.
// While it stays above zero, the center cannot be the nearest to any of those rows, and gets no score.
//
// Gaps are wide only where a tile holds neighbours, so the 16-bit copy is put in the order of the clusters.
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
  const float* drift;         ///< of each center since the last pass; null if the gaps are not filled in yet
  const float* anchor_drift;  ///< the same, or infinite for a center that gives no upper bound
};

/// What one batch remembers between passes. It decides when skipping pays.
class skip_state final : public batch_cache {
 public:
  /// Fills in the gaps of the first `count` of some tiles.
  using bound_finder = std::function<void(const row_tiles&, int count, const tile_lower_bounds&)>;

  struct pass {
    const queue& on;
    const point_rows& rows;
    const rounded_batch& rounded;
    const rounded_centers& centers;
    const label_t* labels;
    int most_passes;
  };

  /// The row at each place in the copy; null while that is the rows' own order.
  const int* order() const { return order_.as<int>(); }

  /// With an order, the label at each place, or `no_label` if it is not known. It spares scattered reads.
  label_t* known_labels() const { return known_labels_.as<label_t>(); }

  /// Forgets all but the order, which suits any centers.
  void restart(const queue& on);

  /// The gaps for this pass, if they are worth keeping. It may reorder the copy.
  tile_lower_bounds begin(const pass& now, const bound_finder& find_bounds);

  /// `scored` is the share of all pairs of tile and center that the pass scored.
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
