#pragma once
#include <algorithm>
#include <span>
#include <vector>

#include "host/apps/cli/joined_column.hpp"
#include "host/io/table/dropped_rows.hpp"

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
  void write_until(index_t end, const T* results) {
    for (std::vector<T> piece; written_ < end; written_ += std::ssize(piece)) {
      const index_t rows = std::min(io::rows_per_piece(sizeof(T)), end - written_);
      piece.assign(rows, for_dropped_);
      io::for_each_kept_run(written_, written_ + rows, points_.dropped_rows(written_, rows),
                            [&](index_t row, index_t length) {
                              std::copy_n(results, length, &piece[row - written_]);
                              results += length;
                            });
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
