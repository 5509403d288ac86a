// Arrays as binary files store them: a header, then the elements.
#pragma once
#include <bit>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/io/byte_order.hpp"
#include "host/io/formats/rows.hpp"
#include "host/io/input_stream.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

/// Host elements in C order and native byte order. Copies share them.
struct nd_array {
  dtype type;
  std::vector<index_t> shape;
  std::shared_ptr<void> elements;
};

/// What a header says about the elements that follow it.
struct array_layout {
  index_t offset;
  dtype type;
  std::vector<index_t> shape;
  std::endian byte_order = std::endian::little;
  bool fortran_order = false;
};

/// Reads the elements of `file`, which must end with them. A pipe or a gzipped file is kept in `space`.
std::unique_ptr<row_reader> read_elements(std::shared_ptr<input_stream> file, const array_layout& layout,
                                          const std::shared_ptr<spill_space>& space, int threads);

/// Writes rows as they lie in memory.
std::unique_ptr<row_writer> write_elements(output_file& file);

/// Its elements are uninitialised.
nd_array allocate_array(const array_shape& shape);

/// All of a reader's rows. They are copied only if their order or alignment is not the machine's.
nd_array load_array(row_reader& reader);

/// The bytes that an array takes; none if that is more than can be counted.
std::optional<index_t> bytes_of(const array_shape& shape);

/// An extent as a 32-bit header field. Refuses one that is too large.
std::int32_t extent_field(const output_file& file, index_t extent);

/// "2 x 3 x 4".
std::string describe_shape(std::span<const index_t> shape);

}  // namespace tessera::io
