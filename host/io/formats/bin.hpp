// fbin, u8bin and i8bin: the row and column counts as little-endian uint32, then the rows.
#pragma once
#include <tessera/io.hpp>

#include "host/io/formats/nd_array.hpp"

namespace tessera::io {

std::unique_ptr<row_reader> read_bin(const std::shared_ptr<input_stream>& file, dtype type,
                                     const std::shared_ptr<spill_space>& space, int threads);
std::unique_ptr<row_writer> create_bin(output_file& file, const array_shape& shape,
                                       const write_options& options);

}  // namespace tessera::io
