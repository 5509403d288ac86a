// What a format supplies: a reader of any box of its array, and a writer of the elements in order.
// A table is an array too, and a range of its rows is a box.
#pragma once
#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <tessera/matrix.hpp>

#include "host/io/input_stream.hpp"
#include "host/runtime/index_range.hpp"
#include "host/runtime/spill_store.hpp"

namespace tessera::io {

auto product_of(const auto& extents) {
  return std::ranges::fold_left(extents, index_t{1}, std::multiplies());
}

/// A box has `counts` indices from `first` on, on each of the first axes. It takes any further axes whole.
struct box {
  std::span<const index_t> first = {};
  std::span<const index_t> counts = {};
};

/// An array's type and extents. A row is one index of the first axis.
struct array_shape {
  dtype type;
  std::vector<index_t> extents;

  index_t rows() const { return extents.empty() ? 1 : extents.front(); }
  index_t columns() const { return extents.empty() ? 1 : product_of(std::span(extents).subspan(1)); }
  index_t row_bytes() const { return columns() * static_cast<index_t>(size_of(type)); }
  /// The bytes of all elements, unless they are too many to count.
  std::optional<index_t> bytes() const;
  /// The rows that make up `part`, unless it cuts through them.
  std::optional<index_range> whole_rows(const box& part) const;
  /// How many of `threads` suit a read of `count` rows. A few rows are one batch of a pass, whose other
  /// threads are computing.
  int threads_for(index_t count, int threads) const {
    return count == rows() || count * row_bytes() > 32 << 20 ? threads : 1;
  }
};

/// Calls `move(offset in the box, offset in the array, size)`, in bytes, for each stretch of `part` that is
/// contiguous in a row-major array.
void for_each_run(const array_shape& shape, const box& part,
                  const std::function<void(index_t, index_t, index_t)>& move);

/// Gives elements in row-major order and native byte order. Its memory does not grow with the file.
class array_reader {
 public:
  explicit array_reader(array_shape shape = {}) : shape_(std::move(shape)) {}
  virtual ~array_reader() = default;

  const array_shape& shape() const { return shape_; }
  /// Calls come one at a time, from any thread. Throws `file_error` for damage, or a file that has shrunk.
  virtual void read(const box& part, void* to) = 0;
  void read_rows(index_t first, index_t count, void* to) { read({{&first, 1}, {&count, 1}}, to); }
  /// All elements, if they lie in memory as `read` gives them, or if `may_map` and the file holds them so.
  virtual std::shared_ptr<void> in_place(bool /*may_map*/) { return nullptr; }
  /// A reader of the array with its axes reversed, if that is the order in which the file holds it.
  virtual std::shared_ptr<array_reader> transposed() { return nullptr; }
  /// Gives back its open files until the next `read`, which refuses one that has changed meanwhile.
  virtual void close() {}

 protected:
  array_shape shape_;
};

/// The reader of a format that decodes only whole rows. It cuts any other box out of a few rows at a time.
class row_reader : public array_reader {
 public:
  using decoder = std::function<void(index_t first, index_t count, void* to)>;

  /// `file` is what `close` gives back.
  row_reader(array_shape shape, decoder decode, std::shared_ptr<const input_stream> file = nullptr)
      : array_reader(std::move(shape)), decode_(std::move(decode)), file_(std::move(file)) {}

  void read(const box& part, void* to) final;
  void close() final {
    if (file_) file_->close();
  }

 private:
  decoder decode_;
  std::shared_ptr<const input_stream> file_;
};

/// These two read elements that have been decoded already.
std::unique_ptr<array_reader> read_store(const std::shared_ptr<spill_store>& store, array_shape shape);
std::unique_ptr<array_reader> read_memory(std::shared_ptr<void> elements, array_shape shape);

/// Reads `source` through, `step` rows at a time, and keeps the result in `space`.
std::unique_ptr<array_reader> decode_once(array_reader& source, index_t step,
                                          const std::shared_ptr<spill_space>& space);

struct array_writer {
  /// Takes the next elements in row-major order, until it has all.
  std::function<void(const void* elements, index_t bytes)> write;
  /// Writes what is still held back. The caller then commits the file.
  std::function<void()> finish = [] {};
  /// If the file holds the elements as memory does, this is where they begin. The caller may then put them
  /// there in any order, in place of calling `write`.
  std::optional<index_t> offset = {};
};

/// Makes a writer for a format that encodes only whole rows.
array_writer write_rows(const array_shape& shape, std::function<void(matrix_view)> encode);

/// How many rows make a piece that stays in the cache.
inline index_t rows_per_piece(index_t row_bytes) {
  return std::max<index_t>((1 << 20) / std::max<index_t>(row_bytes, 1), 1);
}

/// Gives "2 x 3 x 4".
std::string describe_shape(std::span<const index_t> shape);

}  // namespace tessera::io
