#pragma once
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "host/apps/cli/joined_column.hpp"

namespace tessera::cli {

/// Takes a result for each row of a source, piece by piece, and writes one for each row of its files.
template <class T>
class row_results {
 public:
  row_results(outputs& results, const std::filesystem::path& target, const file_source& points, T for_dropped,
              const execution& how)
      : points_(points),
        for_dropped_(for_dropped),
        writer_(results, target, dtype_of<T>, points.file_rows(), how) {}

  void write(std::span<const T> results) {
    taken_ += std::ssize(results);
    write_until(points_.file_row(taken_), results.data());
  }

  void finish() {
    if (points_.shape().rows == 0) write({});
    writer_.finish();
  }

 private:
  static constexpr index_t piece_rows = (1 << 20) / sizeof(T);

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
      writer_.write({piece.data(), rows, 1});
    }
  }

  const file_source& points_;
  T for_dropped_;
  joined_column writer_;
  index_t taken_ = 0;
  index_t written_ = 0;
};

}  // namespace tessera::cli
