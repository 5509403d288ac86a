#pragma once
#include <string_view>

#include <tessera/array/chunked.hpp>

namespace tessera::detail {

/// `axes` once checked, or the last `count` axes if it is empty.
dims window_axes(std::string_view call, const dims& shape, const dims& axes, int count);

/// A view whose values are `axes`, in that order; all other axes are keys.
strided over_axes(const strided& array, const dims& axes);

/// The same for chunks. Where the halo covers `reach`, the chunks make no difference and the axis is whole.
chunking over_axes(const chunking& chunks, const dims& axes, const dims& reach);

}  // namespace tessera::detail
