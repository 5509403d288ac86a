// Holds one batch's bounds (see lower_bounds.cuh) between passes, and decides when skipping pays.
#pragma once
#include <optional>

#include "kernels/backend.hpp"
#include "kernels/common/kmeans/skip_schedule.hpp"
#include "kernels/cuda/kmeans/lower_bounds.cuh"
#include "kernels/cuda/kmeans/skip_cache.hpp"
#include "kernels/cuda/kmeans/tuning.hpp"

namespace tessera::kernels::cuda {

class skip_state final : public skip_cache {
 public:
  struct pass {
    const queue& on;
    const point_rows& rows;
    const rounded_batch& rounded;
    const center_table& centers;
    const label_t* labels;
    const product_operands& operands;
    pass_counters* counters;
    int band_rows;
    int most_passes;
    tuning::skipping wanted;
  };

  /// Returns the batch's cache. That is made only if skipping could ever pay, and is null until then.
  static skip_state* of(const pass& now);

  /// Forgets all but the order of the rows, which suits any centers.
  void restart();

  /// Starts or stops skipping if it is time to, which may reorder the copy. Such a pass waits for the GPU.
  pass_layout begin(const pass& now);

  /// Lists the products that the pass needs. The centers must have been rounded in their order.
  void plan(const pass& now, const pass_layout& layout);

  std::optional<double> skipped_fraction(const queue& on) const override;

 private:
  struct bounds {
    bounds(const pass& now, buffer center_order, buffer center_places);
    static index_t bytes_for(const pass& now);

    tile_lower_bounds view() const;

    int center_tiles;
    int band_rows;
    int bands;
    buffer centers;
    buffer places;
    buffer last_centers;
    buffer moved;
    buffer drifts;
    buffer upper_bounds;
    buffer cutoffs;
    buffer lower_bounds;
    buffer lists;
    buffer lengths;
    buffer counts;
    bool filled = false;
  };

  static bool could_pay(const pass& now);
  void probe(const pass& now);
  void review(const pass& now);

  skip_schedule schedule_;
  int next_review_ = 0;
  buffer row_order_;
  std::optional<bounds> bounds_;
};

}  // namespace tessera::kernels::cuda
