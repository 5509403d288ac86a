#pragma once
#include <tessera/device.hpp>
#include <tessera/source.hpp>

#include "host/io/formats/sequence/vector_file.hpp"

namespace tessera::mahout {

/// The rows of SequenceFiles, one file after another, with their keys.
class points final : public row_source {
 public:
  struct part {
    std::shared_ptr<const io::sequence::vector_file> file;
    std::unique_ptr<io::array_reader> values;
    index_t first;
  };

  /// Throws `input_error` if there is no row, or the files differ in dimension.
  points(const std::filesystem::path& input, const execution& how);

  const std::vector<part>& parts() const { return parts_; }
  const part& part_of(index_t row) const;

  /// The memory that decoded rows take, which a budget has to leave room for.
  std::size_t resident_bytes() const { return space_->used; }

  source_shape shape() const override { return shape_; }
  void read(index_t first, index_t count, void* values, double* weights) override;
  std::optional<row_batch> in_memory() const override;
  std::optional<error_place> locate(const error_fields& refused) const override;

 private:
  std::shared_ptr<spill_space> space_;
  std::vector<part> parts_;
  source_shape shape_{dtype::float64, 0, 0};
};

}  // namespace tessera::mahout
