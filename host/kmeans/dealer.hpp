#pragma once
#include <optional>

#include "host/kmeans/dataset.hpp"
#include "host/runtime/scratch_file.hpp"

namespace tessera {

/// Deals a rank's rows into random mini-batches, in one pass. Each round deals every row once, at a time that
/// depends only on the random stream and the row's number; so the order of the rows does not matter.
/// Rows that stay in memory are only listed. Streamed rows go to a scratch file, sorted by mini-batch.
class dealer {
 public:
  /// A mini-batch gets a share `rate` of the rows, which is at most 1.
  dealer(dataset& data, int count, double rate, kernels::random_stream random);

  /// This rank's rows of a mini-batch, in the device's memory, until the next call.
  row_batch take(int index);

 private:
  /// What one batch of the dataset gives to the mini-batches.
  struct hand {
    std::vector<index_t> starts;  ///< of each mini-batch's rows
    buffer places = {};           ///< of those rows in the batch, if it stays
    kernels::point_rows rows = {};
    index_t offset = 0;  ///< in the file, of its points; its weights follow them
  };

  hand deal(const kernels::point_rows& rows) const;
  void pick(const hand& from, index_t begin, int count, index_t to);
  void spill(hand& dealt);
  void make_room(index_t rows);

  dataset& data_;
  const queue& on_;
  int count_;
  double rate_;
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
