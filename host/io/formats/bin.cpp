#include "host/io/formats/bin.hpp"

#include <array>
#include <cstring>

namespace tessera::io {

std::unique_ptr<row_reader> read_bin(const std::shared_ptr<input_stream>& file, dtype type,
                                     const std::shared_ptr<spill_space>& space, int threads) {
  std::array<std::uint32_t, 2> header{};
  std::memcpy(header.data(), file->header(sizeof header).data(), sizeof header);
  return read_elements(file, {.offset = sizeof header, .type = type, .shape = {header[0], header[1]}}, space,
                       threads);
}

std::unique_ptr<row_writer> create_bin(output_file& file, const array_shape& shape,
                                       const write_options& /*options*/) {
  const std::array header = {extent_field(file, shape.rows()), extent_field(file, shape.columns())};
  file.write(header.data(), sizeof header);
  return write_elements(file);
}

}  // namespace tessera::io
