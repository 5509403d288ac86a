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

class vecs_reader final : public row_reader {
 public:
  vecs_reader(std::shared_ptr<input_stream> file, array_shape shape, int threads)
      : row_reader(std::move(shape)),
        file_(std::move(file)),
        record_(prefix + this->shape().row_bytes()),
        threads_(threads) {}

  void close() override { file_->close(); }

  /// A row of another dimension explains a length that is wrong, so one is looked for first.
  void check_length() const {
    const index_t rows = shape().rows();
    const index_t rest = file_->size() - rows * record_;
    if (rest == 0) return;
    for_each_row(0, rows, [](index_t, const char*) {});
    if (std::array<char, prefix> last{}; rest >= prefix) {
      file_->read_at(rows * record_, last.data(), prefix);
      check_dimension(*file_, rows, record_, last.data(), shape().columns());
    }
    file_->refuse(formatted("row {} is cut short: {} rows of {} {} take {} bytes, but the file has {}", rows,
                            rows + 1, shape().columns(), to_string(shape().type), (rows + 1) * record_,
                            file_->size()));
  }

 private:
  void decode_rows(index_t first, index_t count, void* to) override {
    parallel_for(threads_for(count, threads_), count, 4 * rows_per_piece(record_),
                 [&](index_t begin, index_t end) {
                   for_each_row(first + begin, end - begin, [&](index_t row, const char* elements) {
                     std::memcpy(static_cast<char*>(to) + (row - first) * (record_ - prefix), elements,
                                 record_ - prefix);
                   });
                 });
  }

  template <class F>
  void for_each_row(index_t first, index_t count, F take) const {
    const index_t columns = shape().columns();
    const index_t step = std::min(rows_per_piece(record_), count);
    const buffer piece(step * record_);
    for (index_t top = first; top < first + count; top += step) {
      const index_t rows = std::min(step, first + count - top);
      file_->read_at(top * record_, piece.data(), rows * record_);
      for (index_t i = 0; i < rows; ++i) {
        const char* record = piece.as<char>() + i * record_;
        check_dimension(*file_, top + i, record_, record, columns);
        take(top + i, record + prefix);
      }
    }
  }

  std::shared_ptr<input_stream> file_;
  index_t record_;
  int threads_;
};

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
  const index_t rows = file->size() / record;
  auto reader = std::make_unique<vecs_reader>(file, array_shape{type, {rows, columns}},
                                              resolve_threads(request.options.threads));
  reader->check_length();
  return {std::move(reader)};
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
