#pragma once
#include <tessera/array/strided.hpp>

namespace tessera::detail {

dims row_major_strides(const dims& shape);

/// A view with only `axes`, in that order, the first `split` of them as keys. Nothing is checked.
strided select_axes(strided array, const dims& axes, int split);

/// A view with a new axis of extent 1 at `axis`. The split's number stays.
strided insert_axis(strided array, int axis);

/// A view of `count` indices along `axis`, `step` apart from `first` on. Nothing is checked.
strided narrow(strided array, int axis, index_t first, index_t count, index_t step = 1);

/// The elements of a contiguous array in another shape of the same size.
strided reinterpret(strided array, const dims& shape, int split);

}  // namespace tessera::detail
