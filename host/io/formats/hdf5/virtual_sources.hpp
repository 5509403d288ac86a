// A virtual dataset is a view of others. The library gives fill values for any of those that it cannot open.
#pragma once
#include "host/io/formats/hdf5/library.hpp"
#include "host/io/input_stream.hpp"

namespace tessera::io::hdf5 {

struct virtual_source {
  std::filesystem::path file;
  file_stamp stamp;
  /// The elements of the virtual dataset that it serves.
  std::shared_ptr<const handle> region;
  /// The elements of one of its chunks; 0 if it has none.
  hsize_t chunk_size;
  /// It is the source of a source, and `region` is all of that one's.
  bool nested;
};

/// The sources, and their own sources; none unless the dataset is virtual. Refuses one that cannot be opened
/// or is too small, and likewise a file of raw data in external storage.
std::vector<virtual_source> find_virtual_sources(const input_stream& file, hid_t dataset);

}  // namespace tessera::io::hdf5
