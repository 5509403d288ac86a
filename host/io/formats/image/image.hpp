// PNG and JPEG.
#pragma once
#include <span>
#include <string_view>

#include "host/io/formats/nd_array.hpp"
#include "host/io/input_file.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";
inline constexpr std::string_view jpeg_signature = "\xff\xd8\xff";

/// Whether `bytes` start as a PNG or JPEG file does.
inline bool is_image(std::string_view bytes) {
  return bytes.starts_with(png_signature) || bytes.starts_with(jpeg_signature);
}

/// rows x columns for gray, else rows x columns x channels; uint16 for a 16-bit PNG, else uint8.
/// It is turned upright as its Exif data says. Throws `file_error` for any damage that the format can show.
nd_array read_image(const input_file& file);

/// Takes what `read_image` returns, and also one channel. The caller commits the file.
void write_png(output_file& file, dtype type, std::span<const index_t> shape, const void* elements);

}  // namespace tessera::io
