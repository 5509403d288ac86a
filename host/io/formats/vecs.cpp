// In fvecs, bvecs and ivecs, each row is its length as a little-endian int32, then its elements.
#include <algorithm>
#include <array>
#include <cstring>

#include <tessera/buffer.hpp>

#include "host/io/formats/elements.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {
namespace {

constexpr index_t prefix = sizeof(std::int32_t);

index_t dimension_at(const char* bytes) {
  std::int32_t dimension = 0;
  std::memcpy(&dimension, bytes, sizeof dimension);
  return dimension;
}

void check_dimension(const input_stream& file, index_t row, index_t record, const char* bytes,
                     index_t columns) {
  if (dimension_at(bytes) != columns)
    file.refuse(formatted("row {} (byte {}): the dimension is {}, but row 0 has {}", row, row * record,
                          dimension_at(bytes), columns));
}

/// Calls `take(row, elements)` for `count` rows from `first` on, and checks their dimension.
template <class Take>
void for_each_row(const input_stream& file, const array_shape& shape, index_t first, index_t count,
                  Take take) {
  const index_t columns = shape.columns();
  const index_t record = prefix + shape.row_bytes();
  const index_t step = std::min(rows_per_piece(record), count);
  const buffer piece(step * record);
  for (index_t top = first; top < first + count; top += step) {
    const index_t rows = std::min(step, first + count - top);
    file.read_at(top * record, piece.data(), rows * record);
    for (index_t i = 0; i < rows; ++i) {
      const char* bytes = piece.as<char>() + i * record;
      check_dimension(file, top + i, record, bytes, columns);
      take(top + i, bytes + prefix);
    }
  }
}

/// A row of another dimension explains a length that is wrong, so one is looked for first.
[[noreturn]] void refuse_length(const input_stream& file, const array_shape& shape, index_t record) {
  const index_t rows = shape.rows();
  for_each_row(file, shape, 0, rows, [](index_t, const char*) {});
  if (std::array<char, prefix> last{}; file.size() % record >= prefix) {
    file.read_at(rows * record, last.data(), prefix);
    check_dimension(file, rows, record, last.data(), shape.columns());
  }
  file.refuse(formatted("row {} is cut short: {} rows of {} {} take {} bytes, but the file has {}", rows,
                        rows + 1, shape.columns(), to_string(shape.type), (rows + 1) * record, file.size()));
}

}  // namespace

opened_array open_vecs(const input& source, const open_request& request, table& /*about*/) {
  const std::shared_ptr<input_stream>& file = source.file;
  const dtype type = source.format.only_type();
  const index_t columns = dimension_at(file->header(prefix).data());
  if (columns <= 0) file->refuse(formatted("row 0: the dimension is {}", columns));
  const index_t record = prefix + columns * static_cast<index_t>(size_of(type));
  file->check_inflates_to(record, formatted("row 0 has {} {}", columns, to_string(type)));
  file->spool(request.space, [&](std::string_view next, index_t offset) {
    for (index_t row = (offset + record - 1) / record; row * record + prefix <= offset + std::ssize(next);
         ++row)
      check_dimension(*file, row, record, &next[row * record - offset], columns);
  });
  const array_shape shape = {type, {file->size() / record, columns}};
  if (file->size() % record != 0) refuse_length(*file, shape, record);

  const int threads = resolve_threads(request.options.threads);
  const auto decode = [file, shape, record, threads](index_t first, index_t count, void* to) {
    const auto copy = [&](index_t row, const char* elements) {
      std::memcpy(static_cast<char*>(to) + (row - first) * (record - prefix), elements, record - prefix);
    };
    parallel_for(
        shape.threads_for(count, threads), count, 4 * rows_per_piece(record),
        [&](index_t begin, index_t end) { for_each_row(*file, shape, first + begin, end - begin, copy); });
  };
  return {std::make_unique<row_reader>(shape, decode, file)};
}

array_writer create_vecs(output_file& file, const array_shape& shape, const write_options& /*options*/) {
  return write_rows(shape, [&file, dimension = extent_field(file, shape.columns()),
                            record = prefix + shape.row_bytes()](matrix_view rows) {
    const index_t step = std::min(rows_per_piece(record) + 1, rows.rows());
    const buffer piece(step * record);
    for (index_t top = 0; top < rows.rows(); top += step) {
      char* next = piece.as<char>();
      for (index_t row = top; row < std::min(top + step, rows.rows()); ++row, next += record) {
        std::memcpy(next, &dimension, prefix);
        std::memcpy(next + prefix, rows.row(row), record - prefix);
      }
      file.write(piece.data(), next - piece.as<char>());
    }
  });
}

}  // namespace tessera::io
