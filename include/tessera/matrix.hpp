#pragma once
#include <memory>
#include <span>

#include <tessera/element.hpp>

namespace tessera {

/// Row-major elements in host or device memory that someone else owns.
class matrix_view {
 public:
  matrix_view() = default;

  /// `stride` is the distance from one row to the next, in elements; 0 means `columns`.
  /// Throws `input_error` for a negative size, a stride below `columns`, or null or misaligned data.
  matrix_view(const void* data, dtype type, index_t rows, index_t columns, index_t stride = 0);

  template <element T>
  matrix_view(const T* data, index_t rows, index_t columns, index_t stride = 0)
      : matrix_view(data, dtype_of<T>, rows, columns, stride) {}

  const void* data() const { return data_; }
  dtype type() const { return type_; }
  index_t rows() const { return rows_; }
  index_t columns() const { return columns_; }
  index_t stride() const { return stride_; }

  /// The address of a row's first element.
  const void* row(index_t index) const {
    return static_cast<const std::byte*>(data_) + index * stride_ * static_cast<index_t>(size_of(type_));
  }

  /// `count` rows from `first` on. Throws `input_error` if they are not all there.
  matrix_view slice(index_t first, index_t count) const;

 private:
  const void* data_ = nullptr;
  dtype type_ = dtype::float32;
  index_t rows_ = 0;
  index_t columns_ = 0;
  index_t stride_ = 0;
};

/// A dense row-major matrix in host memory. Copies share the elements.
class matrix {
 public:
  matrix() = default;

  /// Allocates elements and leaves them uninitialised. Throws `memory_error`.
  matrix(dtype type, index_t rows, index_t columns);

  /// Shares elements that already exist, such as those of a mapped file.
  matrix(std::shared_ptr<void> elements, dtype type, index_t rows, index_t columns);

  void* data() { return elements_.get(); }
  const void* data() const { return elements_.get(); }
  dtype type() const { return view_.type(); }
  index_t rows() const { return view_.rows(); }
  index_t columns() const { return view_.columns(); }

  /// All elements, row after row. Throws `input_error` unless `T` is the element type.
  template <element T>
  std::span<T> values() {
    return {static_cast<T*>(data()), checked_size(dtype_of<T>)};
  }
  template <element T>
  std::span<const T> values() const {
    return {static_cast<const T*>(data()), checked_size(dtype_of<T>)};
  }

  /// One element of any type, widened. The indices are not checked.
  double operator()(index_t row, index_t column) const;

  matrix_view view() const { return view_; }
  operator matrix_view() const { return view_; }

 private:
  std::size_t checked_size(dtype wanted) const;

  std::shared_ptr<void> elements_;
  matrix_view view_;
};

}  // namespace tessera
