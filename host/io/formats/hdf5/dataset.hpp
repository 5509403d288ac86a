#pragma once
#include <set>

#include "host/io/formats/hdf5/library.hpp"
#include "host/io/input_stream.hpp"

namespace tessera::io::hdf5 {

/// Finds the dataset behind "file.h5:/group/name". Its name may be left out if the file has just one.
handle open_dataset(const input_stream& file);

/// In the order in which the axes are stored. Refuses anything but numbers.
array_shape shape_of(const input_stream& file, hid_t dataset);

/// A virtual dataset is a view of others. The library gives fill values for any of those that it cannot open.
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

/// The elements of a dataset, as they are stored, but with MATLAB's axes in MATLAB's order. The library's
/// memory stays bounded, however small the chunks and however many the sources.
class dataset final : public array_reader {
 public:
  explicit dataset(std::shared_ptr<input_stream> file);

  const input_stream& file() const { return *file_; }

  /// The rows of a chunk if the chunks are compressed, and otherwise 0.
  index_t compressed_rows() const { return compressed_rows_; }
  /// Refuses compressed chunks that cannot be decoded in `memory` bytes, since each is decoded whole.
  void require_chunks_within(index_t memory) const;
  /// The files that really hold the elements, behind external links and virtual datasets.
  std::vector<std::filesystem::path> holders() const;
  /// The result is valid until the next call.
  hid_t id();

  void read(const io::box& part, void* to) override;
  /// Whether `test` holds for any of the pieces that together have all elements.
  bool any_piece(const std::function<bool(const void* elements, index_t count)>& test);

  void close() override;

 private:
  /// Its axes are in the stored order.
  struct box {
    std::vector<hsize_t> first;
    std::vector<hsize_t> counts;
  };

  box stored_box(std::span<const index_t> first, std::span<const index_t> counts) const;
  std::set<std::size_t> sources_in(const box& part) const;
  hsize_t memory_to_read(const box& part, bool buffered) const;
  void for_each_piece(const box& part, bool buffered, const std::function<void(const box&)>& take) const;
  void read_piece(const box& piece, const box& whole, void* to);
  void read_reversed(const box& piece, const box& whole, void* to);

  std::shared_ptr<input_stream> file_;
  handle id_;
  std::shared_ptr<input_stream> holder_;  // another than `file_`, behind an external link
  file_stamp stamp_;

  bool reversed_ = false;
  std::vector<hsize_t> chunk_;
  index_t compressed_rows_ = 0;
  std::vector<virtual_source> sources_;
  std::set<std::size_t> open_sources_;
};

}  // namespace tessera::io::hdf5
