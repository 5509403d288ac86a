// fvecs, bvecs and ivecs: each row is its length as a little-endian int32, then its elements.
#pragma once
#include <tessera/io.hpp>

#include "host/io/nd_array.hpp"

namespace tessera::io {

nd_array read_vecs(const input_file& file, dtype type, int threads);
void write_vecs(output_file& file, matrix_view values, const write_options& options);

}  // namespace tessera::io
