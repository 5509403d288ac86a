// IDX, the format of MNIST: two zero bytes, a type, the number of axes, the extents and the elements, all
// big-endian.
#pragma once
#include <tessera/io.hpp>

#include "host/io/formats/nd_array.hpp"

namespace tessera::io {

bool is_idx(std::string_view bytes);
dtype idx_stored_type(dtype given);

std::unique_ptr<row_reader> read_idx(const std::shared_ptr<input_stream>& file,
                                     const std::shared_ptr<spill_space>& space, int threads);
std::unique_ptr<row_writer> create_idx(output_file& file, const array_shape& shape,
                                       const write_options& options);

}  // namespace tessera::io
