#include "host/io/idx.hpp"

#include <algorithm>
#include <array>

#include "host/io/table.hpp"

namespace tessera::io {
namespace {

struct idx_type {
  char code;
  dtype type;
};

constexpr auto idx_types = std::to_array<idx_type>({{0x08, dtype::uint8},
                                                    {0x09, dtype::int8},
                                                    {0x0b, dtype::int16},
                                                    {0x0c, dtype::int32},
                                                    {0x0d, dtype::float32},
                                                    {0x0e, dtype::float64}});

constexpr std::size_t field = 4;  // bytes in the signature, and in each extent

void write_big_endian(output_file& file, const void* elements, index_t count, std::size_t size) {
  constexpr index_t batch = index_t{1} << 16;
  std::vector<std::byte> swapped(std::min(count, batch) * size);
  for (index_t first = 0; first < count; first += batch) {
    const index_t length = std::min(batch, count - first);
    copy_swapped(swapped.data(), static_cast<const std::byte*>(elements) + first * size, length, size);
    file.write(swapped.data(), length * size);
  }
}

}  // namespace

bool is_idx(std::string_view bytes) {
  return bytes.size() >= field && bytes[0] == 0 && bytes[1] == 0 &&
         std::ranges::count(idx_types, bytes[2], &idx_type::code) > 0;
}

dtype idx_stored_type(dtype given) {
  if (std::ranges::count(idx_types, given, &idx_type::type) > 0) return given;
  return given == dtype::float16 || given == dtype::bfloat16 ? dtype::float32 : dtype::int32;
}

void read_idx(const input_file& file, const read_options& options, table& result) {
  const std::string_view bytes = file.bytes();
  if (!is_idx(bytes)) file.refuse("byte 0: the IDX signature is missing");
  std::vector<std::uint32_t> extents(static_cast<unsigned char>(bytes[3]));
  const std::size_t header = field * (1 + extents.size());
  file.require_header(header);
  copy_swapped(extents.data(), bytes.data() + field, std::ssize(extents), field);

  const array_layout layout = {.offset = header,
                               .type = std::ranges::find(idx_types, bytes[2], &idx_type::code)->type,
                               .shape = {extents.begin(), extents.end()},
                               .byte_order = std::endian::big};
  fill_from_array(result, load_elements(file, layout, options.threads), options);
}

void write_idx(output_file& file, matrix_view values, const write_options& options) {
  const std::vector<index_t> shape = shape_to_write(values, options);
  const char code = std::ranges::find(idx_types, values.type(), &idx_type::type)->code;
  std::vector<std::int32_t> header = {code << 8 | static_cast<int>(shape.size())};
  for (const index_t extent : shape) header.push_back(extent_field(file, extent));
  write_big_endian(file, header.data(), std::ssize(header), field);
  write_big_endian(file, values.data(), values.rows() * values.columns(), size_of(values.type()));
}

}  // namespace tessera::io
