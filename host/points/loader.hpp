#pragma once
#include <optional>

#include "host/points/job.hpp"
#include "host/runtime/uploader.hpp"

namespace tessera {

/// Device memory for a batch's values and weights. A part is empty if the caller's memory serves.
struct batch_buffers {
  buffer points;
  buffer weights;
};

/// Two checksums of a batch as it was read.
struct batch_marks {
  std::optional<std::uint64_t> checksum;
  /// Adds up over rows, so it does not depend on batches or ranks.
  std::optional<std::uint64_t> fingerprint;
};

/// The fingerprint of rows in any memory, which begin at row `first` of the job.
std::uint64_t fingerprint_of(const queue& on, const row_batch& rows, index_t first);

/// Brings a source's rows to where the kernels can reach them. Rows are numbered within the source.
class loader {
 public:
  loader(const job& work, row_source& source, const job_shape& shape);

  /// The device memory that a row takes; 0 if all is used in place.
  index_t bytes_per_row() const;
  batch_buffers make_room(index_t rows) const;

  /// Where rows are once `load` has filled `room`.
  row_batch locate(index_t first, index_t count, const batch_buffers& room) const;
  /// The caller's own rows, if they are in memory.
  std::optional<row_batch> in_memory(index_t first, index_t count) const;

  /// Returns when the rows are there. It may run on another thread. Unless `marks` is null, it refuses rows
  /// that differ from the last read, and fills in a fingerprint that is wanted and missing.
  void load(index_t first, index_t count, const batch_buffers& room, batch_marks* marks,
            bool wants_fingerprint);

 private:
  void upload(index_t first, index_t count, const batch_buffers& room,
              const std::function<void(index_t, const row_batch&)>& note);

  const job& job_;
  row_source& source_;
  job_shape shape_;
  std::optional<row_batch> in_memory_;
  bool loads_points_;
  bool loads_weights_;
  index_t piece_rows_;
  std::optional<uploader> uploader_;
};

}  // namespace tessera
