// Arrays as most binary files store them: a header, then the elements.
#pragma once
#include <bit>

#include "host/io/byte_order.hpp"
#include "host/io/formats/formats.hpp"

namespace tessera::io {

/// What a header says about the elements that follow it.
struct array_layout {
  index_t offset;
  array_shape shape = {};
  std::endian byte_order = std::endian::little;
  bool fortran_order = false;
};

/// The file must end with the elements. A pipe or a gzipped file is kept in the request's space.
opened_array read_elements(const std::shared_ptr<input_stream>& file, array_layout layout,
                           const open_request& request);

/// Writes `header`, and returns a writer of the elements as they lie in memory.
array_writer write_elements(output_file& file, std::string_view header);

/// Makes a 32-bit header field of an extent, and refuses one that is too large.
std::int32_t extent_field(const output_file& file, index_t extent);

}  // namespace tessera::io
