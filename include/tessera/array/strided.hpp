// An array without its element type. All that does not depend on the type is compiled once, against this.
// Each function is documented at the member of `basic_array` that calls it.
#pragma once
#include <cstddef>
#include <memory>
#include <span>

#include <tessera/array/dims.hpp>
#include <tessera/array/selector.hpp>
#include <tessera/device.hpp>
#include <tessera/matrix.hpp>

namespace tessera::detail {

struct strided {
  std::shared_ptr<void> owner;  ///< empty for the caller's memory
  std::byte* data = nullptr;
  index_t element_size = 1;
  dims shape = {0};
  dims strides = {1};  ///< in elements
  int split = 1;
  execution how = {.device = device::cpu()};  ///< its device holds `data`

  int rank() const { return shape.size(); }
  index_t size() const { return shape.product(); }
  dims key_shape() const { return shape.first(split); }
  dims value_shape() const { return shape.from(split); }
  bool is_contiguous() const;
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
};

/// One key axis, unless there is no axis.
inline int default_split(const dims& shape) { return shape.empty() ? 0 : 1; }

// Memory.
strided allocate(index_t element_size, const dims& shape, int split, const execution& how);
strided allocate_like(const strided& model, index_t element_size);
strided wrap(const void* data, index_t element_size, index_t alignment, const dims& shape,
             const dims& strides, execution how);
strided filled(const void* element, index_t element_size, const dims& shape, const execution& how);
strided from_host(const void* elements, index_t count, index_t element_size, const dims& shape,
                  const execution& how);
void to_host(const strided& from, void* elements);
strided transfer(const strided& from, const execution& how);
strided contiguous(const strided& from);
void assign(const strided& to, const strided& from);
void wait(const strided& array);

// Views.
strided with_split(strided array, int split);
strided keyed_by(const strided& array, const dims& axes);
strided swap(const strided& array, const dims& key_axes, const dims& value_axes);
strided transpose(strided array, const dims& order);
strided transpose_keys(const strided& array, const dims& order);
strided transpose_values(const strided& array, const dims& order);
strided swapaxes(const strided& array, index_t first, index_t second);
strided squeeze(const strided& array, const dims& axes);
matrix_view as_matrix(const strided& array, dtype type);

// Views where they can be, and copies otherwise.
strided slice(const strided& array, std::span<const selector> selectors);
strided reshape(const strided& array, const dims& shape);
strided reshape(const strided& array, const dims& key_shape, const dims& value_shape);

// Copies.
strided concatenate(const strided& front, const strided& back, index_t axis);
strided compress(const strided& array, const strided& keep);
strided convert(const strided& array, dtype from, dtype to, bool only_safe);
/// The bounds are elements of `type`, or null.
strided clip(const strided& array, dtype type, const void* low, const void* high);

void require_one_element(const strided& array);
void require_type(dtype held, dtype wanted);

}  // namespace tessera::detail
