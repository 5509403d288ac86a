// fbin, u8bin and i8bin hold the row and column counts as little-endian uint32, then the rows.
#include <array>
#include <cstring>

#include "host/io/formats/elements.hpp"

namespace tessera::io {

opened_array open_bin(const input& source, const open_request& request, table& /*about*/) {
  std::array<std::uint32_t, 2> counts{};
  std::memcpy(counts.data(), source.file->header(sizeof counts).data(), sizeof counts);
  return read_elements(source.file, {sizeof counts, {source.format.only_type(), {counts[0], counts[1]}}},
                       request);
}

array_writer create_bin(output_file& file, const array_shape& shape, const write_options& /*options*/) {
  const std::array counts = {extent_field(file, shape.rows()), extent_field(file, shape.columns())};
  return write_elements(file, {reinterpret_cast<const char*>(counts.data()), sizeof counts});
}

}  // namespace tessera::io
