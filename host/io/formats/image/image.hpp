// A PNG or JPEG image is rows x columns if it is gray, and otherwise rows x columns x channels. It is uint16
// for a 16-bit PNG, and otherwise uint8. It is decoded whole, and turned upright as its Exif data says.
#pragma once
#include "host/io/formats/formats.hpp"
#include "host/io/formats/image/orientation.hpp"
#include "host/io/input_file.hpp"

namespace tessera::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

inline bool is_png(input_stream& file) { return file.head(std::ssize(png_signature)) == png_signature; }
inline bool is_jpeg(input_stream& file) { return file.head(3) == "\xff\xd8\xff"; }

struct stored_image {
  pixel_array pixels;
  orientation turn;
};

stored_image decode_png(const input_file& file);
stored_image decode_jpeg(const input_file& file);

/// Uninitialised pixels, in the shape that an image has. Refuses an image that is too large.
pixel_array allocate_image(const input_file& file, dtype type, index_t rows, index_t columns,
                           index_t channels);

[[noreturn]] void refuse_image(const input_file& file, std::string_view cause);

}  // namespace tessera::io
