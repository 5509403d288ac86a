#include "host/io/nd_array.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>
#include <tessera/matrix.hpp>

#include "host/runtime/queue.hpp"

namespace tessera::io {
namespace {

/// Calls `f` with an unsigned integer of `size` bytes.
template <class F>
void visit_word(std::size_t size, F f) {
  if (size == 1) return f(std::uint8_t{});
  if (size == 2) return f(std::uint16_t{});
  if (size == 4) return f(std::uint32_t{});
  f(std::uint64_t{});
}

template <class Word>
Word load(const char* elements, index_t index, bool swap) {
  Word word;
  std::memcpy(&word, elements + index * sizeof word, sizeof word);
  return swap ? __builtin_bswap64(word) >> (64 - 8 * sizeof word) : word;
}

/// The first axis is contiguous in `from` and the last in `to`, so each plane of the two is transposed, in
/// tiles that stay in the cache.
template <class Word>
void fortran_to_c(Word* to, const char* from, std::span<const index_t> shape, index_t count, bool swap,
                  int threads) {
  constexpr index_t tile = 32;
  const index_t rows = shape.front();
  const index_t columns = shape.back();
  const index_t planes = count / rows / columns;
#pragma omp parallel for collapse(2) num_threads(threads)
  for (index_t plane = 0; plane < planes; ++plane)
    for (index_t top = 0; top < rows; top += tile) {
      index_t from_plane = 0;
      for (index_t axis = std::ssize(shape) - 2, rest = plane; axis > 0; rest /= shape[axis--])
        from_plane = from_plane * shape[axis] + rest % shape[axis];
      for (index_t left = 0; left < columns; left += tile)
        for (index_t row = top; row < std::min(top + tile, rows); ++row)
          for (index_t column = left; column < std::min(left + tile, columns); ++column)
            to[(row * planes + plane) * columns + column] =
                load<Word>(from, (column * planes + from_plane) * rows + row, swap);
    }
}

/// The number of elements, once it is known that the file holds exactly those.
index_t checked_count(const input_file& file, const array_layout& layout) {
  const std::string claim =
      fmt::format("the header says {} {}", describe_shape(layout.shape), to_string(layout.type));
  index_t bytes = size_of(layout.type);
  for (const index_t extent : layout.shape)
    if (__builtin_mul_overflow(bytes, std::max<index_t>(extent, 1), &bytes))
      file.refuse(
          fmt::format("{}, which no file can hold; this one has {} bytes", claim, file.bytes().size()));
  if (std::ranges::count(layout.shape, 0) > 0) bytes = 0;
  if (layout.offset + bytes != file.bytes().size())
    file.refuse(fmt::format("{}, which takes {} bytes, but the file has {}", claim, layout.offset + bytes,
                            file.bytes().size()));
  return bytes / size_of(layout.type);
}

}  // namespace

nd_array load_elements(const input_file& file, const array_layout& layout, int threads) {
  const index_t count = checked_count(file, layout);
  const std::size_t size = size_of(layout.type);
  const bool swap = layout.byte_order != std::endian::native && size > 1;
  const bool transpose = layout.fortran_order && layout.shape.size() > 1 && count > 0;
  if (!swap && !transpose && layout.offset % size == 0)
    return {layout.type, layout.shape, file.share(layout.offset)};

  const auto copy = std::make_shared<matrix>(layout.type, count, 1);
  const char* stored = file.bytes().data() + layout.offset;
  if (transpose)
    visit_word(size, [&]<class Word>(Word) {
      fortran_to_c(static_cast<Word*>(copy->data()), stored, layout.shape, count, swap,
                   resolve_threads(threads));
    });
  else if (swap)
    copy_swapped(copy->data(), stored, count, size);
  else
    std::copy_n(stored, count * size, static_cast<char*>(copy->data()));
  return {layout.type, layout.shape, {copy, copy->data()}};
}

void copy_swapped(void* to, const void* from, index_t count, std::size_t size) {
  visit_word(size, [&]<class Word>(Word) {
    for (index_t i = 0; i < count; ++i)
      static_cast<Word*>(to)[i] = load<Word>(static_cast<const char*>(from), i, /*swap=*/true);
  });
}

std::int32_t extent_field(const output_file& file, index_t extent) {
  if (!std::in_range<std::int32_t>(extent))
    file.refuse(fmt::format("this format cannot count {} rows or columns; use .npy", extent));
  return static_cast<std::int32_t>(extent);
}

std::string describe_shape(std::span<const index_t> shape) {
  return shape.empty() ? "a single" : fmt::format("{}", fmt::join(shape, " x "));
}

}  // namespace tessera::io
