#pragma once
#include <optional>

#include "host/points/dataset.hpp"
#include "host/runtime/spill_store.hpp"

namespace tessera {

/// Draws all of a rank's mini-batches in one pass. Each epoch draws a row once, at a time that depends only
/// on the random stream and the row's number, so the order of the rows does not matter. A heavier row has
/// shorter epochs, and weighs more in a batch only once it is in every one. Rows that stay in memory are only
/// listed. Streamed rows go to disk, sorted by mini-batch.
class minibatch_sampler {
 public:
  /// A mini-batch gets about a fraction `rate` of the rows, which is at most 1.
  minibatch_sampler(dataset& data, int count, double rate, kernels::random_stream random);

  /// This rank's rows of a mini-batch, in the device's memory, until the next call.
  row_batch take(int index);

  /// The weight of all rows, over that of a mini-batch.
  double scale() const { return scale_; }

 private:
  /// What one batch of the dataset gives to the mini-batches.
  struct batch_draws {
    std::vector<index_t> starts;  ///< of each mini-batch's rows
    buffer places = {};           ///< of those rows in the batch, if it stays
    buffer weights = {};          ///< that the rows of the batch have in a mini-batch
    kernels::point_rows rows = {};
    index_t first_spilled = 0;  ///< where its rows begin in the spill stores
  };

  void choose_weighing(double rate);
  batch_draws draw_from(const kernels::point_rows& rows) const;
  void pick(const batch_draws& from, index_t begin, int count, index_t to);
  void spill(batch_draws& drawn);
  void make_room(index_t rows);

  dataset& data_;
  const queue& on_;
  int count_;
  double certain_weight_;    ///< a row of this weight is in every mini-batch
  double least_weight_ = 0;  ///< what a lighter row weighs in one
  double scale_;
  kernels::random_stream random_;
  index_t row_bytes_;
  std::vector<batch_draws> draws_;
  std::optional<spill_store> spilled_points_;
  std::optional<spill_store> spilled_weights_;
  buffer points_;
  buffer weights_;
  buffer staging_;
};

}  // namespace tessera
