#pragma once
#include <set>

#include "host/io/formats/hdf5/virtual_sources.hpp"

namespace tessera::io::hdf5 {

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
