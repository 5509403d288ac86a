// IDX, the format of MNIST: two zero bytes, a type, the number of axes, the extents and the elements, all
// big-endian.
#pragma once
#include <tessera/io.hpp>

#include "host/io/nd_array.hpp"

namespace tessera::io {

bool is_idx(std::string_view bytes);
dtype idx_stored_type(dtype given);

void read_idx(const input_file& file, const read_options& options, table& result);
void write_idx(output_file& file, matrix_view values, const write_options& options);

}  // namespace tessera::io
