#pragma once
#include <memory>
#include <span>

#include <tessera/element.hpp>

// NOLINTBEGIN: CUDA's 16-bit floats, declared so that this header needs no CUDA
struct __half;
struct __nv_bfloat16;
// NOLINTEND

namespace tessera {

/// The elements of a contiguous container in host or device memory, such as a `thrust::device_vector`.
template <class Container>
auto as_span(Container&& values) -> decltype(std::span(std::to_address(values.data()), values.size())) {
  return {std::to_address(values.data()), values.size()};
}

namespace detail {

template <class T>
using stored_as = std::conditional_t<std::is_same_v<T, __half>, float16,
                                     std::conditional_t<std::is_same_v<T, __nv_bfloat16>, bfloat16, T>>;

template <class T>
concept storable = element<stored_as<T>>;

template <class M>
using plain_reference = std::remove_pointer_t<typename M::data_handle_type>&;

/// An mdspan with two axes, whose accessor gives the elements in memory as they are.
template <class M>
concept plain_mdspan =
    std::is_same_v<typename M::reference, plain_reference<M>> && M::rank() == 2 && M::is_always_strided();

index_t rows_of_flat(index_t size, index_t columns);
index_t row_stride_of(index_t rows, index_t columns, index_t row_stride, index_t column_stride);

}  // namespace detail

/// Row-major elements in host or device memory that someone else owns.
class matrix_view {
 public:
  matrix_view() = default;

  /// `stride` is the distance from one row to the next, in elements; 0 means `columns`.
  /// Throws `input_error` for a negative size, a stride below `columns`, or null or misaligned data.
  matrix_view(const void* data, dtype type, index_t rows, index_t columns, index_t stride = 0);

  template <detail::storable T>
  matrix_view(const T* data, index_t rows, index_t columns, index_t stride = 0)
      : matrix_view(data, dtype_of<detail::stored_as<T>>, rows, columns, stride) {}

  /// A `std::vector`, `std::span` or Thrust vector. Throws `input_error` unless it holds whole rows.
  template <class Container, class = decltype(as_span(std::declval<const Container&>()))>
  matrix_view(const Container& values, index_t columns)
      : matrix_view(as_span(values).data(), detail::rows_of_flat(values.size(), columns), columns) {}

  /// A `cuda::std::mdspan` or `std::mdspan`. Throws `input_error` unless each row is contiguous.
  template <detail::plain_mdspan M>
  matrix_view(const M& m)
      : matrix_view(m.data_handle(), m.extent(0), m.extent(1),
                    detail::row_stride_of(m.extent(0), m.extent(1), m.stride(0), m.stride(1))) {}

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
