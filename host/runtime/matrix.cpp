#include <utility>

#include <tessera/buffer.hpp>
#include <tessera/error.hpp>
#include <tessera/matrix.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {

std::size_t checked_bytes(dtype type, index_t rows, index_t columns) {
  index_t bytes = 0;
  if (rows < 0 || columns < 0 || __builtin_mul_overflow(rows, columns, &bytes) ||
      __builtin_mul_overflow(bytes, size_of(type), &bytes))
    throw input_error(formatted("a matrix cannot have {} rows of {} elements", rows, columns));
  return bytes;
}

std::shared_ptr<void> allocate_elements(std::size_t bytes) {
  const auto owner = std::make_shared<buffer>(bytes);
  return {owner, owner->data()};
}

}  // namespace

index_t detail::rows_of_flat(index_t size, index_t columns) {
  if (columns < 1 || size % columns != 0)
    throw input_error(formatted("{} values do not make whole rows of {} columns", size, columns));
  return size / columns;
}

index_t detail::row_stride_of(index_t rows, index_t columns, index_t row_stride, index_t column_stride) {
  if (rows == 0 || columns == 0) return columns;
  if ((columns > 1 && column_stride != 1) || (rows > 1 && row_stride < columns))
    throw input_error(formatted("a {} x {} matrix has the strides {} and {}, but must be row-major", rows,
                                columns, row_stride, column_stride));
  return rows > 1 ? row_stride : columns;
}

matrix_view::matrix_view(const void* data, dtype type, index_t rows, index_t columns, index_t stride)
    : data_(data), type_(type), rows_(rows), columns_(columns), stride_(stride == 0 ? columns : stride) {
  const bool has_elements = checked_bytes(type, rows, columns) > 0;
  if (stride_ < columns)
    throw input_error(formatted("the row stride is {}, which is below the {} columns", stride, columns));
  checked_bytes(type, rows, stride_);
  if (has_elements && data == nullptr)
    throw input_error(formatted("the data of a {} x {} matrix is a null pointer", rows, columns));
  if (reinterpret_cast<std::uintptr_t>(data) % size_of(type) != 0)
    throw input_error(formatted("{} data must be aligned to {} bytes", to_string(type), size_of(type)));
}

matrix_view matrix_view::slice(index_t first, index_t count) const {
  if (first < 0 || count < 0 || first > rows_ || count > rows_ - first)
    throw input_error(formatted("a matrix of {} rows has no {} rows from row {} on", rows_, count, first));
  return {row(first), type_, count, columns_, stride_};
}

matrix::matrix(dtype type, index_t rows, index_t columns)
    : matrix(allocate_elements(checked_bytes(type, rows, columns)), type, rows, columns) {}

matrix::matrix(std::shared_ptr<void> elements, dtype type, index_t rows, index_t columns)
    : elements_(std::move(elements)), view_(elements_.get(), type, rows, columns) {}

double matrix::operator()(index_t row, index_t column) const {
  return visit(
      type(), [&]<class T>(T) { return static_cast<double>(static_cast<const T*>(view_.row(row))[column]); });
}

std::size_t matrix::checked_size(dtype wanted) const {
  if (wanted != type())
    throw input_error(formatted("the matrix holds {}, not {}", to_string(type()), to_string(wanted)));
  return rows() * columns();
}

}  // namespace tessera
