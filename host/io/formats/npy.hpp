// NumPy's .npy, versions 1 to 3.
#pragma once
#include <span>
#include <string_view>

#include <tessera/io.hpp>

#include "host/io/formats/nd_array.hpp"
#include "host/io/input_stream.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

bool is_npy(std::string_view bytes);

array_layout read_npy_layout(input_stream& file);

/// An array of any number of axes. Booleans become uint8.
std::unique_ptr<row_reader> open_npy(const std::shared_ptr<input_stream>& file,
                                     const std::shared_ptr<spill_space>& space, int threads);
nd_array read_npy(const std::shared_ptr<input_stream>& file, int threads = 0);

/// The header for elements that follow in C order. NPY has no bfloat16, so that is refused.
void write_npy_header(output_file& file, dtype type, std::span<const index_t> shape);

/// The header and the elements. The caller commits the file.
void write_npy(output_file& file, dtype type, std::span<const index_t> shape, const void* elements);

std::unique_ptr<row_writer> create_npy(output_file& file, const array_shape& shape,
                                       const write_options& options);
dtype npy_stored_type(dtype given);

}  // namespace tessera::io
