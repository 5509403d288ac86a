// The decoders behind `open_image`, and what they share.
#pragma once
#include "host/io/formats/image/orientation.hpp"
#include "host/io/input_file.hpp"

namespace tessera::io {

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
