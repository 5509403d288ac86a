#include "host/io/vecs.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "host/runtime/queue.hpp"

namespace tessera::io {

nd_array read_vecs(const input_file& file, dtype type, int threads) {
  const std::string_view bytes = file.bytes();
  const auto dimension_at = [&](index_t offset) {
    std::int32_t dimension = 0;
    std::memcpy(&dimension, bytes.data() + offset, sizeof dimension);
    return dimension;
  };
  constexpr index_t prefix = sizeof(std::int32_t);
  file.require_header(prefix);
  const index_t columns = dimension_at(0);
  if (columns <= 0) file.refuse(fmt::format("row 0: the dimension is {}", columns));
  const index_t row_bytes = columns * size_of(type);
  const index_t record = prefix + row_bytes;
  const index_t rows = std::ssize(bytes) / record;

  const auto values = std::make_shared<matrix>(type, rows, columns);
  char* const elements = static_cast<char*>(values->data());
  index_t odd_row = rows;
#pragma omp parallel for reduction(min : odd_row) num_threads(resolve_threads(threads))
  for (index_t row = 0; row < rows; ++row) {
    if (dimension_at(row * record) != columns) odd_row = std::min(odd_row, row);
    std::memcpy(elements + row * row_bytes, bytes.data() + row * record + prefix, row_bytes);
  }

  const index_t offset = odd_row * record;
  if (offset + prefix <= std::ssize(bytes) && dimension_at(offset) != columns)
    file.refuse(fmt::format("row {} (byte {}): the dimension is {}, but row 0 has {}", odd_row, offset,
                            dimension_at(offset), columns));
  if (offset != std::ssize(bytes))
    file.refuse(fmt::format("row {} is cut short: {} rows of {} {} take {} bytes, but the file has {}", rows,
                            rows + 1, columns, to_string(type), offset + record, bytes.size()));
  return {type, {rows, columns}, {values, elements}};
}

void write_vecs(output_file& file, matrix_view values, const write_options& /*options*/) {
  constexpr std::size_t batch_bytes = std::size_t{1} << 20;
  const std::int32_t dimension = extent_field(file, values.columns());
  std::string batch;
  for (index_t row = 0; row < values.rows(); ++row) {
    batch.append(reinterpret_cast<const char*>(&dimension), sizeof dimension);
    batch.append(static_cast<const char*>(values.row(row)), dimension * size_of(values.type()));
    if (batch.size() < batch_bytes) continue;
    file.write(batch);
    batch.clear();
  }
  file.write(batch);
}

}  // namespace tessera::io
