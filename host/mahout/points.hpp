#pragma once
#include <tessera/device.hpp>
#include <tessera/source.hpp>

#include "host/io/sequence/vector_file.hpp"

namespace tessera::mahout {

/// A file, or the files of a folder by name, without Hadoop's hidden ones.
std::vector<std::filesystem::path> list_parts(const std::filesystem::path& path);

/// The rows of SequenceFiles, one file after another, with their keys.
class points final : public row_source {
 public:
  struct part {
    io::sequence::vector_file file;
    index_t first;
  };

  /// Throws `input_error` if there is no row, or the files differ in dimension.
  points(const std::filesystem::path& input, const execution& how);

  const std::vector<part>& parts() const { return parts_; }
  const part& part_of(index_t row) const;

  source_shape shape() const override { return shape_; }
  void read(index_t first, index_t count, void* values, double* weights) override;

 private:
  std::vector<part> parts_;
  source_shape shape_{dtype::float64, 0, 0};
};

}  // namespace tessera::mahout
