#include "host/io/formats/nd_array.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <tessera/buffer.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {
namespace {

class element_reader final : public row_reader {
 public:
  element_reader(std::shared_ptr<input_stream> file, const array_layout& layout, int threads)
      : row_reader({layout.type, layout.shape}),
        file_(std::move(file)),
        offset_(layout.offset),
        size_(static_cast<index_t>(size_of(layout.type))),
        threads_(threads),
        swaps_(layout.byte_order != std::endian::native && size_ > 1),
        transposes_(layout.fortran_order && layout.shape.size() > 1) {}

  void read(index_t first, index_t count, void* to) override {
    const int threads = threads_for(count, threads_);
    if (transposes_)
      return visit_word(
          size_, [&]<class Word>(Word) { read_columns(first, count, static_cast<Word*>(to), threads); });
    const index_t start = offset_ + first * shape().row_bytes();
    run_workers(threads, count * shape().row_bytes(), swaps_ ? 256 << 10 : 2 << 20, [&](work_share& work) {
      while (const auto part = work.claim())
        read_native(start + part.begin, static_cast<char*>(to) + part.begin, part.end - part.begin);
    });
  }

  std::shared_ptr<void> in_place(bool may_map) override {
    if (swaps_ || transposes_ || offset_ % size_ != 0) return nullptr;
    const std::shared_ptr<char> bytes = file_->in_place(may_map);
    return {bytes, bytes ? bytes.get() + offset_ : nullptr};
  }

  void close() override { file_->close(); }

 private:
  static constexpr index_t tile_columns = 32;
  static constexpr index_t tile_rows = 4096;

  void read_native(index_t offset, void* to, index_t bytes) const {
    file_->read_at(offset, to, bytes);
    if (swaps_) copy_swapped(to, to, bytes / size_, size_);
  }

  /// In Fortran order a column is contiguous, so a tile of a few is read and transposed within the cache.
  template <class Word>
  void read_columns(index_t first, index_t count, Word* to, int threads) const {
    const index_t width = shape().columns();
    const index_t across = (width + tile_columns - 1) / tile_columns;
    run_workers(threads, (count + tile_rows - 1) / tile_rows * across, across / threads,
                [&](work_share& work) {
                  const buffer tile(tile_columns * (tile_rows + 16) * sizeof(Word));
                  while (const auto part = work.claim())
                    for (index_t at = part.begin; at < part.end; ++at) {
                      const index_t top = at / across * tile_rows;
                      read_tile(first + top, std::min(tile_rows, count - top), at % across * tile_columns,
                                tile.as<Word>(), to + top * width);
                    }
                });
  }

  template <class Word>
  void read_tile(index_t first, index_t count, index_t left, Word* tile, Word* to) const {
    const index_t width = shape().columns();
    const index_t columns = std::min(tile_columns, width - left);
    const index_t joined = count == shape().rows() ? columns : 1;  // whole columns follow each other
    const index_t pitch = joined > 1 ? count : count + 16;         // a power of two would share cache sets
    for (index_t i = 0; i < columns; i += joined)
      read_native(offset_ + ((left + i) * shape().rows() + first) * size_, tile + i * pitch,
                  joined * count * size_);
    std::array<index_t, tile_columns> targets{};
    for (index_t i = 0; i < columns; ++i) targets[i] = column_in_c_order(left + i);
    for (index_t row = 0; row < count; ++row)
      for (index_t i = 0; i < columns; ++i) to[row * width + targets[i]] = tile[i * pitch + row];
  }

  index_t column_in_c_order(index_t stored) const {
    index_t column = 0;
    for (const index_t extent : std::span(shape().extents).subspan(1)) {
      column = column * extent + stored % extent;
      stored /= extent;
    }
    return column;
  }

  std::shared_ptr<input_stream> file_;
  index_t offset_;
  index_t size_;
  int threads_;
  bool swaps_;
  bool transposes_;
};

}  // namespace

std::optional<index_t> bytes_of(const array_shape& shape) {
  auto bytes = static_cast<index_t>(size_of(shape.type));
  for (const index_t extent : shape.extents)
    if (extent < 0 || __builtin_mul_overflow(bytes, std::max<index_t>(extent, 1), &bytes)) return {};
  return std::ranges::count(shape.extents, 0) > 0 ? 0 : bytes;
}

std::unique_ptr<row_reader> read_elements(std::shared_ptr<input_stream> file, const array_layout& layout,
                                          const std::shared_ptr<spill_space>& space, int threads) {
  const std::string claim =
      formatted("the header says {} {}", describe_shape(layout.shape), to_string(layout.type));
  const std::optional<index_t> bytes = bytes_of({layout.type, layout.shape});
  if (!bytes) file->refuse(formatted("{}, which no file can hold", claim));
  const std::size_t needed = static_cast<std::size_t>(*bytes) + layout.offset;
  const auto refuse = [&](std::string_view present) {
    file->refuse(formatted("{}, which takes {} bytes, but the file has {}", claim, needed, present));
  };
  file->check_inflates_to(needed, claim);
  file->spool(space, [&](std::string_view next, index_t offset) {
    if (offset + next.size() > needed) refuse("more");
  });
  if (std::cmp_not_equal(file->size(), needed)) refuse(std::to_string(file->size()));
  return std::make_unique<element_reader>(std::move(file), layout, resolve_threads(threads));
}

std::unique_ptr<row_writer> write_elements(output_file& file) {
  return write_each([&file](matrix_view rows) {
    file.write(rows.data(), rows.rows() * rows.columns() * size_of(rows.type()));
  });
}

nd_array allocate_array(const array_shape& shape) {
  const auto owner = std::make_shared<matrix>(shape.type, shape.rows(), shape.columns());
  return {shape.type, shape.extents, {owner, owner->data()}};
}

nd_array load_array(row_reader& reader) {
  const array_shape& shape = reader.shape();
  if (auto elements = reader.in_place(/*may_map=*/true))
    return {shape.type, shape.extents, std::move(elements)};
  nd_array copy = allocate_array(shape);
  reader.read(0, shape.rows(), copy.elements.get());
  return copy;
}

std::int32_t extent_field(const output_file& file, index_t extent) {
  if (!std::in_range<std::int32_t>(extent))
    file.refuse(formatted("this format cannot count {} rows or columns; use .npy", extent));
  return static_cast<std::int32_t>(extent);
}

std::string describe_shape(std::span<const index_t> shape) {
  return shape.empty() ? "a single" : join_text(shape, " x ");
}

}  // namespace tessera::io
