#pragma once
#include <tessera/array/strided.hpp>

namespace tessera::detail {

dims row_major_strides(const dims& shape);

/// Converts a row-major index to a position.
dims unravel(index_t number, const dims& shape);

/// Returns a view of only `axes`, in that order, with the first `split` as keys. Nothing is checked.
strided select_axes(strided array, const dims& axes, int split);

/// Returns a view with a new axis of extent 1 at `axis`. The split does not change.
strided insert_axis(strided array, int axis);

/// Returns a view of `count` indices along `axis`, `step` apart from `first` on. Nothing is checked.
strided narrow(strided array, int axis, index_t first, index_t count, index_t step = 1);

/// Returns the elements of a contiguous array in another shape of the same size.
strided reinterpret(strided array, const dims& shape, int split);

/// Copies between two views of one shape on one device.
void copy_elements(const strided& to, const strided& from);

}  // namespace tessera::detail
