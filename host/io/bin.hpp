// fbin, u8bin and i8bin: the row and column counts as little-endian uint32, then the rows.
#pragma once
#include <tessera/io.hpp>

#include "host/io/nd_array.hpp"

namespace tessera::io {

nd_array read_bin(const input_file& file, dtype type, int threads);
void write_bin(output_file& file, matrix_view values, const write_options& options);

}  // namespace tessera::io
