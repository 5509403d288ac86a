// HDF5 datasets of any number of axes are named as "file.h5:/group/name". The name may be left out if the
// file has one dataset. Writing adds or replaces a dataset, "/data" by default, and keeps all else in the
// file.
#pragma once
#include "host/io/file_name.hpp"
#include "host/io/formats/formats.hpp"

namespace tessera::io {

inline constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";

/// The file must be seekable. The signature follows any user block, such as MATLAB's, of 512 bytes times a
/// power of 2.
inline bool has_hdf5_signature(const input_stream& file) {
  std::string bytes(hdf5_signature.size(), 0);
  for (index_t at = 0; at + std::ssize(bytes) <= file.size(); at = std::max<index_t>(2 * at, 512)) {
    file.read_unchecked(at, bytes.data(), std::ssize(bytes));
    if (bytes == hdf5_signature) return true;
  }
  return false;
}

/// This goes by the name or the signature.
inline bool is_hdf5(input_stream& file) {
  return is_hdf5_name(file.name()) ||
         (file.is_seekable() ? has_hdf5_signature(file)
                             : file.head(std::ssize(hdf5_signature)) == hdf5_signature);
}

/// The files that really hold a dataset, behind external links and virtual datasets. None for any other path.
std::vector<std::filesystem::path> files_with_elements(const std::filesystem::path& path);

}  // namespace tessera::io
