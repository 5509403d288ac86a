// The few chunks are written here, so that ISA-L can pack them: several times as fast as libpng's zlib.
#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include <isa-l/crc.h>

#include "host/io/byte_order.hpp"
#include "host/io/deflate.hpp"
#include "host/io/formats/image/image.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

std::string big_endian(std::uint32_t value) {
  std::string bytes(sizeof value, 0);
  store_big_endian(bytes.data(), value);
  return bytes;
}

void write_chunk(output_file& file, std::string_view name, std::string_view content) {
  const std::string named = std::string(name).append(content);
  file.write(big_endian(content.size()));
  file.write(named);
  file.write(
      big_endian(crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(named.data()), named.size())));
}

/// Each row as PNG's filter 2, "up": big-endian samples minus the bytes above them.
std::vector<std::uint8_t> filter_rows(const void* elements, index_t rows, index_t row_bytes,
                                      index_t sample_size) {
  constexpr std::uint8_t up = 2;
  std::vector<std::uint8_t> filtered(rows * (row_bytes + 1));
  for (index_t row = 0; row < rows; ++row) {
    const std::uint8_t* from = static_cast<const std::uint8_t*>(elements) + row * row_bytes;
    std::uint8_t* to = &filtered[row * (row_bytes + 1)];
    *to++ = up;
    for (index_t i = 0; i < row_bytes; ++i)
      to[i ^ (sample_size - 1)] = from[i] - (row > 0 ? from[i - row_bytes] : 0);
  }
  return filtered;
}

void write_png(output_file& file, const array_shape& image, const void* elements) {
  const auto& [type, shape] = image;
  const index_t channels = shape.size() == 3 ? shape[2] : 1;
  const index_t sample_size = size_of(type);
  const std::vector<std::uint8_t> rows =
      filter_rows(elements, shape[0], shape[1] * channels * sample_size, sample_size);
  const std::string packed = deflate({reinterpret_cast<const char*>(rows.data()), rows.size()});

  constexpr char colour_types[] = {0, 4, 2, 6};  // gray, gray and alpha, RGB, RGBA
  constexpr std::size_t chunk_size = std::size_t{1} << 20;
  file.write(png_signature);
  write_chunk(file, "IHDR",
              big_endian(shape[1]) + big_endian(shape[0]) +
                  std::string{static_cast<char>(8 * sample_size), colour_types[channels - 1], 0, 0, 0});
  for (std::size_t first = 0; first < packed.size(); first += chunk_size)
    write_chunk(file, "IDAT", std::string_view(packed).substr(first, chunk_size));
  write_chunk(file, "IEND", {});
}

}  // namespace

array_writer create_png(output_file& file, const array_shape& image, const write_options& /*options*/) {
  const auto& [type, shape] = image;
  const auto is_valid = [](index_t extent) { return extent >= 1 && extent <= INT_MAX; };
  if ((type != dtype::uint8 && type != dtype::uint16) || shape.size() < 2 || shape.size() > 3 ||
      (shape.size() == 3 && shape[2] > 4) || !std::ranges::all_of(shape, is_valid))
    file.refuse(
        formatted("PNG holds uint8 or uint16 as rows x columns with 1 to 4 channels, not {} {}; write .npy",
                  describe_shape(shape), to_string(type)));
  // The image is encoded whole, so it counts as one row.
  return write_rows({type, {1, product_of(shape)}},
                    [&file, image](matrix_view all) { write_png(file, image, all.data()); });
}

}  // namespace tessera::io
