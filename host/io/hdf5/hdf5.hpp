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

struct box_reader {
  array_shape shape;
  /// Reads `counts` indices on each axis from `first` on, in C order. Calls come one at a time.
  std::function<void(std::span<const index_t> first, std::span<const index_t> counts, void* to)> read;
};

/// The same dataset, for reading any box. A compressed chunk is decoded for each box that it meets.
box_reader open_hdf5_boxes(const std::shared_ptr<input_stream>& file);

/// The file that really holds a dataset, behind any external links. Of any other path, it is `file_of`.
std::filesystem::path file_with_elements(const std::filesystem::path& path);

/// Adds or replaces a dataset, "/data" unless one is named, and keeps all else that an earlier file holds.
std::unique_ptr<row_writer> create_hdf5(output_file& file, const array_shape& shape,
                                        const write_options& options);

/// As `create_hdf5`, but completes the file except for the elements, and returns the offset where they
/// belong.
index_t reserve_hdf5(output_file& file, const array_shape& shape);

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
