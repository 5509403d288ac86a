#include "host/io/formats/elements.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <tessera/buffer.hpp>

#include "host/io/file_name.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {

namespace {

class row_major_reader final : public array_reader {
 public:
  row_major_reader(std::shared_ptr<input_stream> file, const array_layout& layout, int threads)
      : array_reader(layout.shape),
        file_(std::move(file)),
        offset_(layout.offset),
        size_(static_cast<index_t>(size_of(layout.shape.type))),
        threads_(threads),
        swaps_(layout.byte_order != std::endian::native && size_ > 1) {}

  void read(const box& part, void* to) override {
    char* const bytes = static_cast<char*>(to);
    if (const auto rows = shape().whole_rows(part)) {
      const index_t start = rows->first * shape().row_bytes();
      parallel_for(shape().threads_for(rows->count, threads_), rows->count * shape().row_bytes(),
                   swaps_ ? 256 << 10 : 2 << 20,
                   [&](index_t begin, index_t end) { read_run(start + begin, bytes + begin, end - begin); });
    } else {
      for_each_run(shape(), part, [&](index_t in_box, index_t in_array, index_t size) {
        read_run(in_array, bytes + in_box, size);
      });
    }
    check_unchanged();
  }

  std::shared_ptr<void> in_place(bool may_map) override {
    if (swaps_ || offset_ % size_ != 0) return nullptr;
    const std::shared_ptr<char> bytes = file_->in_place(may_map);
    return {bytes, bytes ? bytes.get() + offset_ : nullptr};
  }

  void close() override { file_->close(); }

  /// `start` counts from the first element. One `check_unchanged` must follow any number of runs.
  void read_run(index_t start, void* to, index_t bytes) const {
    file_->read_unchecked(offset_ + start, to, bytes);
    if (swaps_) copy_swapped(to, to, bytes / size_, size_);
  }
  void check_unchanged() const { file_->check_unchanged(); }

 private:
  std::shared_ptr<input_stream> file_;
  index_t offset_;
  index_t size_;
  int threads_;
  bool swaps_;
};

/// In Fortran order a column is contiguous, so a tile of a few is read and transposed within the cache.
class column_major_reader final : public row_reader {
 public:
  /// `layout` describes the file's array, which has the axes of `shape` in reverse.
  column_major_reader(const std::shared_ptr<input_stream>& file, const array_layout& layout,
                      array_shape shape, int threads)
      : row_reader(std::move(shape), std::bind_front(&column_major_reader::decode_rows, this), file),
        stored_(std::make_shared<row_major_reader>(file, layout, threads)),
        threads_(threads) {}

  std::shared_ptr<array_reader> transposed() override { return stored_; }

 private:
  static constexpr index_t tile_columns = 32;
  static constexpr index_t tile_rows = 4096;

  void decode_rows(index_t first, index_t count, void* to) const {
    visit_word(size_of(shape().type),
               [&]<class Word>(Word) { read_tiles(first, count, static_cast<Word*>(to)); });
    stored_->check_unchanged();
  }

  template <class Word>
  void read_tiles(index_t first, index_t count, Word* to) const {
    const int threads = shape().threads_for(count, threads_);
    const index_t width = shape().columns();
    const index_t across = (width + tile_columns - 1) / tile_columns;
    const index_t tiles = (count + tile_rows - 1) / tile_rows * across;
    run_workers(threads, tiles, across / threads, [&](work_share& work) {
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
    constexpr index_t size = sizeof(Word);
    const index_t width = shape().columns();
    const index_t columns = std::min(tile_columns, width - left);
    const index_t joined = count == shape().rows() ? columns : 1;  // Whole columns follow each other.
    const index_t pitch = joined > 1 ? count : count + 16;         // A power of two would share cache sets.
    for (index_t i = 0; i < columns; i += joined)
      stored_->read_run(((left + i) * shape().rows() + first) * size, tile + i * pitch,
                        joined * count * size);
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

  std::shared_ptr<row_major_reader> stored_;
  int threads_;
};

}  // namespace

opened_array read_elements(const std::shared_ptr<input_stream>& file, array_layout layout,
                           const open_request& request) {
  const array_shape shape = layout.shape;
  const std::string claim =
      formatted("the header says {} {}", describe_shape(shape.extents), to_string(shape.type));
  const std::optional<index_t> bytes = shape.bytes();
  if (!bytes) file->refuse(claim + ", which no file can hold");
  const std::size_t needed = static_cast<std::size_t>(*bytes) + layout.offset;
  const auto refuse = [&](std::string_view present) {
    file->refuse(formatted("{}, which takes {} bytes, but the file has {}", claim, needed, present));
  };
  file->check_inflates_to(needed, claim);
  file->spool(request.space, [&](std::string_view next, index_t offset) {
    if (offset + next.size() > needed) refuse("more");
  });
  if (std::cmp_not_equal(file->size(), needed)) refuse(std::to_string(file->size()));

  const int threads = resolve_threads(request.options.threads);
  if (!layout.fortran_order || shape.extents.size() < 2)
    return {std::make_unique<row_major_reader>(file, layout, threads)};
  std::ranges::reverse(layout.shape.extents);
  return {std::make_unique<column_major_reader>(file, layout, shape, threads)};
}

array_writer write_elements(output_file& file, std::string_view header) {
  file.write(header);
  array_writer writer = {[&file](const void* elements, index_t bytes) { file.write(elements, bytes); }};
  if (!file.temporary_path().empty() && !is_gzip_name(file.path())) writer.offset = std::ssize(header);
  return writer;
}

std::int32_t extent_field(const output_file& file, index_t extent) {
  if (!std::in_range<std::int32_t>(extent))
    file.refuse(formatted("this format cannot count {} rows or columns; use .npy", extent));
  return static_cast<std::int32_t>(extent);
}

}  // namespace tessera::io
