// HDF5 datasets of any number of axes, named as "file.h5:/group/name". In a build without the library, each
// call throws `file_error`.
#pragma once
#include "host/io/file_name.hpp"
#include "host/io/formats/nd_array.hpp"

namespace tessera::io {

inline constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";

/// For a seekable file. The signature follows any user block, such as MATLAB's, of 512 bytes times a power
/// of 2.
inline bool has_hdf5_signature(const input_stream& file) {
  std::string bytes(hdf5_signature.size(), 0);
  for (index_t at = 0; at + std::ssize(bytes) <= file.size(); at = std::max<index_t>(2 * at, 512)) {
    file.read_unchecked(at, bytes.data(), std::ssize(bytes));
    if (bytes == hdf5_signature) return true;
  }
  return false;
}

/// By the name or the signature.
inline bool holds_hdf5(input_stream& file) {
  return is_hdf5_name(file.name()) ||
         (file.is_seekable() ? has_hdf5_signature(file)
                             : file.head(std::ssize(hdf5_signature)) == hdf5_signature);
}

/// The name may be left out if the file has one dataset. One that is compressed is decoded once. Packed
/// values are unpacked, and a fill value is a missing cell.
opened_rows open_hdf5_table(const std::shared_ptr<input_stream>& file, const open_request& request,
                            table& result);

/// The same dataset as an array, with NaN for a fill value.
nd_array read_hdf5(const std::filesystem::path& path);

struct box_reader {
  array_shape shape;
  /// Reads `counts` indices on each axis from `first` on, in C order. Calls come one at a time.
  std::function<void(std::span<const index_t> first, std::span<const index_t> counts, void* to)> read;
};

/// The same array, for reading any box. A compressed chunk is decoded for each box that it meets, and is
/// refused if that takes more than `memory` bytes.
box_reader open_hdf5_boxes(const std::shared_ptr<input_stream>& file, index_t memory);

/// The files that really hold a dataset, behind external links and virtual datasets. None for any other path.
std::vector<std::filesystem::path> files_with_elements(const std::filesystem::path& path);

/// Adds or replaces a dataset, "/data" unless one is named, and keeps all else that an earlier file holds.
std::unique_ptr<row_writer> create_hdf5(output_file& file, const array_shape& shape,
                                        const write_options& options);

/// As `create_hdf5`, but completes the file except for the elements, and returns the offset where they
/// belong.
index_t reserve_hdf5(output_file& file, const array_shape& shape);

/// The caller commits the file.
inline void write_hdf5(output_file& file, dtype type, std::span<const index_t> extents,
                       const void* elements) {
  const array_shape shape = {type, {extents.begin(), extents.end()}};
  const std::unique_ptr<row_writer> writer = create_hdf5(file, shape, {});
  writer->write({elements, type, shape.rows(), shape.columns()});
  writer->finish();
}

}  // namespace tessera::io
