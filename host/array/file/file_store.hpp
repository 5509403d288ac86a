// `open_blocks` and `save_blocks` on files that the caller opens.
#pragma once
#include <tessera/array/blocks.hpp>

#include "host/io/input_stream.hpp"
#include "host/io/output_file.hpp"

namespace tessera::detail {

/// An image is decoded whole. What a pipe or gzip delivers is kept, in `how.scratch` if it is large.
blocks open_blocks(const std::shared_ptr<io::input_stream>& file, const execution& how);

/// An image is computed whole. The caller commits the file.
void write_blocks(io::output_file& file, const blocks& values);

}  // namespace tessera::detail
