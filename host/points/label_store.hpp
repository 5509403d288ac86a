#pragma once
#include <optional>

#include <tessera/kmeans.hpp>

#include "host/runtime/queue.hpp"
#include "host/runtime/scratch_file.hpp"

namespace tessera {

/// A rank's labels: all in the device's memory, or one batch there and the rest in a scratch file.
class label_store {
 public:
  /// `resident` is the number of rows, or of those in a batch.
  label_store(const queue& on, index_t rows, index_t resident)
      : on_(on), whole_(resident >= rows), labels_(on.allocate<label_t>(std::min(resident, rows))) {}

  /// Device memory for a batch's labels, which holds the saved ones if `restore` is set, and else `no_label`.
  label_t* open(index_t first, index_t count, bool restore);
  void save(index_t first, index_t count);

 private:
  const queue& on_;
  bool whole_;
  buffer labels_;
  std::optional<scratch_file> file_;
};

}  // namespace tessera
