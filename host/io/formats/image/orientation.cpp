#include "host/io/formats/image/orientation.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace tessera::io {
namespace {

/// These stand for the tag's values from 1 to 8.
constexpr std::array<orientation, 8> exif_orientations = {{
    {},
    {.reverse_columns = true},
    {.reverse_rows = true, .reverse_columns = true},
    {.reverse_rows = true},
    {.transpose = true},
    {.reverse_rows = true, .transpose = true},
    {.reverse_rows = true, .reverse_columns = true, .transpose = true},
    {.reverse_columns = true, .transpose = true},
}};

/// The unsigned number at `offset` of a TIFF structure; 0 if that ends before it.
std::size_t tiff_number(std::string_view tiff, std::size_t offset, std::size_t size) {
  if (offset + size > tiff.size()) return 0;
  std::size_t value = 0;
  for (std::size_t i = 0; i < size; ++i)
    value =
        value << 8 | static_cast<std::uint8_t>(tiff[offset + (tiff.starts_with("MM") ? i : size - 1 - i)]);
  return value;
}

}  // namespace

// Exif data is a TIFF header, which points to a directory: a count, then entries of tag, type, count and
// value.
orientation read_orientation(std::string_view exif) {
  constexpr std::size_t entry_size = 12;
  constexpr std::size_t orientation_tag = 274;
  constexpr std::size_t long_type = 4;

  if (exif.starts_with(exif_signature)) exif.remove_prefix(exif_signature.size());
  if (!(exif.starts_with("II") || exif.starts_with("MM")) || tiff_number(exif, 2, 2) != 42) return {};
  const std::size_t directory = tiff_number(exif, 4, 4);
  for (std::size_t i = 0; i < tiff_number(exif, directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * entry_size;
    if (tiff_number(exif, entry, 2) != orientation_tag) continue;
    const std::size_t value =
        tiff_number(exif, entry + 8, tiff_number(exif, entry + 2, 2) == long_type ? 4 : 2);
    if (value >= 1 && value <= exif_orientations.size()) return exif_orientations[value - 1];
  }
  return {};
}

pixel_array upright(const pixel_array& image, orientation turn) {
  if (turn == orientation{}) return image;
  std::vector<index_t> shape = image.extents;
  const index_t pixel = (shape.size() > 2 ? shape[2] : 1) * static_cast<index_t>(size_of(image.type));

  // Where the top left pixel is stored, and the steps from there to the one below it and the one beside it.
  const char* corner = static_cast<const char*>(image.elements.get());
  index_t down = shape[1] * pixel;
  index_t across = pixel;
  if (turn.reverse_rows) corner += (shape[0] - 1) * std::exchange(down, -down);
  if (turn.reverse_columns) corner += (shape[1] - 1) * std::exchange(across, -across);
  if (turn.transpose) {
    std::swap(down, across);
    std::swap(shape[0], shape[1]);
  }

  pixel_array turned = allocate_pixels({image.type, shape});
  char* const to = static_cast<char*>(turned.elements.get());
  constexpr index_t strip = 64;  // keeps the rows that a transposition reads in the cache
  for (index_t left = 0; left < shape[1]; left += strip)
    for (index_t row = 0; row < shape[0]; ++row)
      for (index_t column = left; column < std::min(left + strip, shape[1]); ++column)
        std::memcpy(to + (row * shape[1] + column) * pixel, corner + row * down + column * across, pixel);
  return turned;
}

}  // namespace tessera::io
