// What a format supplies: any range of a file's rows on demand, and a file written a few rows at a time.
#pragma once
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

#include <tessera/io.hpp>

#include "host/runtime/spill_store.hpp"

namespace tessera::io {

/// An array's type and extents. A row is one index of the first axis.
struct array_shape {
  dtype type;
  std::vector<index_t> extents;

  index_t rows() const { return extents.empty() ? 1 : extents.front(); }
  index_t columns() const {
    return std::accumulate(extents.begin() + (extents.empty() ? 0 : 1), extents.end(), index_t{1},
                           std::multiplies());
  }
  index_t row_bytes() const { return columns() * static_cast<index_t>(size_of(type)); }
};

/// Rows in C order and native byte order. The memory that a reader takes does not grow with the file.
class row_reader {
 public:
  explicit row_reader(array_shape shape) : shape_(std::move(shape)) {}
  virtual ~row_reader() = default;

  const array_shape& shape() const { return shape_; }

  /// Calls come one at a time, from any thread. Throws `file_error` for damage, or a file that has shrunk.
  virtual void read(index_t first, index_t count, void* to) = 0;

  /// All rows, if they lie in memory as `read` would give them, or if `may_map` and the file holds them so.
  virtual std::shared_ptr<void> in_place(bool /*may_map*/) { return nullptr; }

  /// Gives back its open files until the next `read`, which refuses one that has changed meanwhile.
  virtual void close() {}

 protected:
  /// Of `threads`, those that suit a read. A small part of the rows is one of a pass's batches, and the other
  /// threads are then computing.
  int threads_for(index_t count, int threads) const {
    return count == shape_.rows() || count * shape_.row_bytes() > 32 << 20 ? threads : 1;
  }

 private:
  array_shape shape_;
};

/// Takes dense rows in order, until it has all that were announced.
class row_writer {
 public:
  virtual ~row_writer() = default;
  virtual void write(matrix_view rows) = 0;
  /// Writes what is still held back. The caller then commits the file.
  virtual void finish() {}
};

/// The part of a file that falls to this process: from `begin / whole` of it up to `end / whole`.
struct file_share {
  index_t begin = 0;
  index_t end = 1;
  index_t whole = 1;

  /// Where it begins and ends among `count` rows or bytes. The next process begins where this one ends.
  std::pair<index_t, index_t> of(index_t count) const {
    return {static_cast<index_t>(__int128_t{count} * begin / whole),
            static_cast<index_t>(__int128_t{count} * end / whole)};
  }
};

struct open_request {
  const read_options& options;
  /// For what is slow to decode, and so is decoded once.
  std::shared_ptr<spill_space> space;
  /// Every process opens every file, so a format may call `processes.gather` while it opens one.
  file_share share = {};
  process_share processes = {};
};

struct opened_rows {
  std::unique_ptr<row_reader> reader;
  /// Which of the reader's columns make up the table; empty for all.
  std::vector<index_t> picked = {};
  /// If the reader holds just the share, the file's row with which it begins. Otherwise the reader holds all
  /// rows, and the caller takes a range of them.
  std::optional<index_t> first_row = {};
};

/// Makes a table of an array: fills in the shape and the columns of `result`, and picks those asked for.
opened_rows as_table(std::unique_ptr<row_reader> reader, const read_options& options, table& result);

/// As `as_table`, but refuses more than two axes unless `options` allows them.
opened_rows as_flat_table(std::unique_ptr<row_reader> reader, const read_options& options, table& result);

/// Reads the dense rows that were decoded into `store`.
std::unique_ptr<row_reader> read_store(std::shared_ptr<spill_store> store, array_shape shape);

/// A writer for a format that keeps no state between pieces.
std::unique_ptr<row_writer> write_each(std::function<void(matrix_view)> write);

/// How many rows make a piece that stays in the cache.
inline index_t rows_per_piece(index_t row_bytes) {
  return std::max<index_t>((1 << 20) / std::max<index_t>(row_bytes, 1), 1);
}

}  // namespace tessera::io
