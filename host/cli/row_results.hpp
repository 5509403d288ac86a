#pragma once
#include <algorithm>
#include <span>
#include <vector>

#include "host/io/dropped_rows.hpp"
#include "host/io/table_writer.hpp"

namespace tessera::cli {

/// Takes a result for each row of a source, piece by piece, and writes one for each row of its files.
template <class T>
class row_results {
 public:
  row_results(io::output_file& file, const file_source& points, T for_dropped, int threads)
      : points_(points),
        for_dropped_(for_dropped),
        writer_(file, {dtype_of<T>, points.file_rows(), 1}, {.as_vector = true, .threads = threads}) {}

  void write(index_t first_row, std::span<const T> results) {
    write_until(points_.file_row(first_row + std::ssize(results)), results.data());
  }

  void finish() {
    if (points_.shape().rows == 0) write(0, {});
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
  io::table_writer writer_;
  index_t written_ = 0;
};

}  // namespace tessera::cli
