// HDF5 datasets of any number of axes, named as "file.h5:/group/name". In a build without the library, each
// call throws `file_error`.
#pragma once
#include "host/io/nd_array.hpp"

namespace tessera::io {

inline bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF\r\n\x1a\n"); }

/// The name may be left out if the file has one dataset. One that is compressed is decoded once, into
/// `space`.
std::unique_ptr<row_reader> open_hdf5(const std::shared_ptr<input_stream>& file,
                                      const std::shared_ptr<spill_space>& space);

/// Adds or replaces a dataset, "/data" unless one is named, and keeps all else that an earlier file holds.
std::unique_ptr<row_writer> create_hdf5(output_file& file, const array_shape& shape,
                                        const write_options& options);

inline nd_array read_hdf5(const std::filesystem::path& path) {
  return load_array(*open_hdf5(std::make_shared<input_stream>(path), std::make_shared<spill_space>()));
}

/// The caller commits the file.
inline void write_hdf5(output_file& file, dtype type, std::span<const index_t> extents,
                       const void* elements) {
  const array_shape shape = {type, {extents.begin(), extents.end()}};
  const std::unique_ptr<row_writer> writer = create_hdf5(file, shape, {});
  writer->write({elements, type, shape.rows(), shape.columns()});
  writer->finish();
}

}  // namespace tessera::io
