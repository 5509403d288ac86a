// fvecs, bvecs and ivecs: each row is its length as a little-endian int32, then its elements.
#pragma once
#include <tessera/io.hpp>

#include "host/io/formats/nd_array.hpp"

namespace tessera::io {

std::unique_ptr<row_reader> read_vecs(const std::shared_ptr<input_stream>& file, dtype type,
                                      const std::shared_ptr<spill_space>& space, int threads);
std::unique_ptr<row_writer> create_vecs(output_file& file, const array_shape& shape,
                                        const write_options& options);

}  // namespace tessera::io
