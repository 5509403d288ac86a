// IDX, the format of MNIST, holds two zero bytes, a type, the number of axes, the extents and the elements.
// All are big-endian.
#include <algorithm>
#include <array>

#include <tessera/buffer.hpp>

#include "host/io/formats/elements.hpp"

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
  const index_t batch = rows_per_piece(static_cast<index_t>(size));
  const buffer piece(std::min(count, batch) * size);
  for (index_t first = 0; first < count; first += batch) {
    const index_t length = std::min(batch, count - first);
    copy_swapped(piece.data(), static_cast<const std::byte*>(elements) + first * size, length, size);
    file.write(piece.data(), length * size);
  }
}

}  // namespace

bool is_idx(input_stream& file) {
  const std::string_view bytes = file.head(field);
  return bytes.size() >= field && bytes[0] == 0 && bytes[1] == 0 &&
         std::ranges::count(idx_types, bytes[2], &idx_type::code) > 0;
}

dtype idx_stored_type(dtype given) {
  if (std::ranges::count(idx_types, given, &idx_type::type) > 0) return given;
  return given == dtype::float16 || given == dtype::bfloat16 ? dtype::float32 : dtype::int32;
}

opened_array open_idx(const input& source, const open_request& request, table& /*about*/) {
  input_stream& file = *source.file;
  if (!is_idx(file)) file.refuse("byte 0: the IDX signature is missing");
  const std::string start(file.head(field));
  std::vector<std::uint32_t> extents(static_cast<unsigned char>(start[3]));
  const auto header = static_cast<index_t>(field * (1 + extents.size()));
  copy_swapped(extents.data(), file.header(header).data() + field, std::ssize(extents), field);

  const dtype type = std::ranges::find(idx_types, start[2], &idx_type::code)->type;
  return read_elements(source.file, {header, {type, {extents.begin(), extents.end()}}, std::endian::big},
                       request);
}

array_writer create_idx(output_file& file, const array_shape& shape, const write_options& /*options*/) {
  const char code = std::ranges::find(idx_types, shape.type, &idx_type::type)->code;
  std::vector<std::int32_t> header = {code << 8 | static_cast<int>(shape.extents.size())};
  for (const index_t extent : shape.extents) header.push_back(extent_field(file, extent));
  write_big_endian(file, header.data(), std::ssize(header), field);
  return {[&file, size = static_cast<index_t>(size_of(shape.type))](const void* elements, index_t bytes) {
    write_big_endian(file, elements, bytes / size, size);
  }};
}

}  // namespace tessera::io
