#pragma once
#include <optional>

#include "host/points/dataset.hpp"
#include "host/runtime/scratch_file.hpp"

namespace tessera {

/// Deals a rank's rows into random mini-batches, in one pass. Each round deals a row once, at a time that
/// depends only on the random stream and the row's number; so the order of the rows does not matter. A
/// heavier row has shorter rounds, and weighs more in a batch only once it is in every one. Rows that stay in
/// memory are only listed. Streamed rows go to a scratch file, sorted by mini-batch.
class minibatch_sampler {
 public:
  /// A mini-batch gets about a share `rate` of the rows, which is at most 1.
  minibatch_sampler(dataset& data, int count, double rate, kernels::random_stream random);

  /// This rank's rows of a mini-batch, in the device's memory, until the next call.
  row_batch take(int index);

  /// The weight of all rows, over that of a mini-batch.
  double scale() const { return scale_; }

 private:
  /// What one batch of the dataset gives to the mini-batches.
  struct hand {
    std::vector<index_t> starts;  ///< of each mini-batch's rows
    buffer places = {};           ///< of those rows in the batch, if it stays
    buffer weights = {};          ///< that the rows of the batch have in a mini-batch
    kernels::point_rows rows = {};
    index_t offset = 0;  ///< in the file, of its points; its weights follow them
  };

  void choose_weighing(double rate);
  hand deal(const kernels::point_rows& rows) const;
  void pick(const hand& from, index_t begin, int count, index_t to);
  void spill(hand& dealt);
  void make_room(index_t rows);

  dataset& data_;
  const queue& on_;
  int count_;
  double certain_weight_;    ///< a row of this weight is in every mini-batch
  double least_weight_ = 0;  ///< what a lighter row weighs in one
  double scale_;
  kernels::random_stream random_;
  index_t row_bytes_;
  std::vector<hand> hands_;
  std::optional<scratch_file> file_;
  index_t file_size_ = 0;
  buffer points_;
  buffer weights_;
  buffer staging_;
};

}  // namespace tessera
