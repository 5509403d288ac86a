// `load_array` and `save_array` on files that the caller opens.
#pragma once
#include <span>

#include <tessera/array/array.hpp>

#include "host/io/input_file.hpp"
#include "host/io/output_file.hpp"

namespace tessera {

/// Enough of a file's first bytes to tell its format.
inline constexpr index_t signature_bytes = 16;

/// Refuses more than `max_rank` axes.
dims array_dims(const io::input_stream& file, std::span<const index_t> extents);

any_array read_array(const std::shared_ptr<io::input_stream>& file);

using array_writer = void (*)(io::output_file&, dtype, std::span<const index_t> shape, const void* elements);

/// By the extension. Throws `file_error` if there is none for it.
array_writer array_writer_for(const std::filesystem::path& path);

/// The caller commits the file.
void write_array(io::output_file& file, const any_array& values);

}  // namespace tessera
