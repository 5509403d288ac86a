// Exif's orientation: a camera stores the pixels as its sensor lay, and notes how they are to be shown.
#pragma once
#include <string_view>

#include "host/io/formats/array_io.hpp"

namespace tessera::io {

/// Row-major pixels in host memory. Copies share them.
struct pixel_array : array_shape {
  std::shared_ptr<void> elements;
};

/// The pixels are uninitialised.
inline pixel_array allocate_pixels(const array_shape& shape) {
  const auto owner = std::make_shared<matrix>(shape.type, shape.rows(), shape.columns());
  return {shape, {owner, owner->data()}};
}

/// What stands before the Exif data in a JPEG, and in some PNGs.
inline constexpr std::string_view exif_signature{"Exif\0\0", 6};

/// The steps that make the stored pixels upright, in this order.
struct orientation {
  bool reverse_rows = false;
  bool reverse_columns = false;
  bool transpose = false;

  bool operator==(const orientation&) const = default;
};

/// The result has no step if the tag is absent or malformed, since viewers then show the pixels as they are
/// stored.
orientation read_orientation(std::string_view exif);

/// `image` is rows x columns, perhaps with channels.
pixel_array upright(const pixel_array& image, orientation turn);

}  // namespace tessera::io
