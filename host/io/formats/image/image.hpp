// A PNG or JPEG image is rows x columns if it is gray, and otherwise rows x columns x channels. It is uint16
// for a 16-bit PNG, and otherwise uint8. It is decoded whole, and turned upright as its Exif data says.
#pragma once
#include <string_view>

#include "host/io/formats/formats.hpp"

namespace tessera::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

inline bool is_png(input_stream& file) { return file.head(std::ssize(png_signature)) == png_signature; }
inline bool is_jpeg(input_stream& file) { return file.head(3) == "\xff\xd8\xff"; }

}  // namespace tessera::io
