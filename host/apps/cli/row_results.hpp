#pragma once
#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <tessera/rank_group.hpp>

#include "host/apps/cli/outputs.hpp"

namespace tessera::cli {

/// Takes a result for each row of a source, piece by piece, and writes one for each row of its files.
/// All ranks construct it and finish it together. Rank 0 writes the rows of all, so any format will do.
template <class T>
class row_results {
 public:
  row_results(outputs& results, std::filesystem::path target, const file_source& points, T for_dropped,
              const execution& how)
      : results_(results),
        target_(std::move(target)),
        points_(points),
        for_dropped_(for_dropped),
        shape_{dtype_of<T>, tally(points.file_rows()).total, 1},
        threads_(how.threads) {
    if (const std::optional<rank_group>& ranks = launched_ranks())
      stream_.emplace(*ranks, [this](std::span<const std::byte> bytes) {
        writer()({bytes.data(), shape_.type, static_cast<index_t>(bytes.size() / sizeof(T)), 1});
      });
  }

  void write(std::span<const T> results) {
    taken_ += std::ssize(results);
    write_until(points_.file_row(taken_), results.data());
  }

  void finish() {
    if (points_.shape().rows == 0) write({});
    if (stream_) stream_->finish();
    if (is_first_rank()) writer();  // Even an output without rows needs its file.
  }

 private:
  static constexpr index_t piece_rows = (1 << 20) / sizeof(T);

  /// The file is opened late, so that nothing unfinished lies beside the target during a long run.
  const std::function<void(matrix_view)>& writer() {
    if (!writer_) writer_ = results_.open_table(target_, shape_, {.as_vector = true, .threads = threads_});
    return writer_;
  }

  void write_until(index_t end, const T* results) {
    for (std::vector<T> piece; written_ < end; written_ += std::ssize(piece)) {
      const index_t rows = std::min(piece_rows, end - written_);
      piece.assign(rows, for_dropped_);
      auto next = piece.begin();
      for (const index_t dropped : points_.dropped_rows(written_, rows)) {
        const index_t kept = dropped - written_ - (next - piece.begin());
        next = std::copy_n(std::exchange(results, results + kept), kept, next) + 1;
      }
      const index_t rest = piece.end() - next;
      std::copy_n(std::exchange(results, results + rest), rest, next);
      if (stream_)
        stream_->write(std::as_bytes(std::span(piece)));
      else
        writer()({piece.data(), rows, 1});
    }
  }

  outputs& results_;
  std::filesystem::path target_;
  const file_source& points_;
  T for_dropped_;
  source_shape shape_;
  int threads_;
  std::function<void(matrix_view)> writer_;
  std::optional<gather_stream> stream_;
  index_t taken_ = 0;
  index_t written_ = 0;
};

}  // namespace tessera::cli
