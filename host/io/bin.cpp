#include "host/io/bin.hpp"

#include <array>
#include <cstring>

namespace tessera::io {

nd_array read_bin(const input_file& file, dtype type, int threads) {
  std::array<std::uint32_t, 2> header{};
  file.require_header(sizeof header);
  std::memcpy(header.data(), file.bytes().data(), sizeof header);
  return load_elements(file, {.offset = sizeof header, .type = type, .shape = {header[0], header[1]}},
                       threads);
}

void write_bin(output_file& file, matrix_view values, const write_options& /*options*/) {
  const std::array header = {extent_field(file, values.rows()), extent_field(file, values.columns())};
  file.write(header.data(), sizeof header);
  file.write(values.data(), values.rows() * values.columns() * size_of(values.type()));
}

}  // namespace tessera::io
