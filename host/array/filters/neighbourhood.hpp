#pragma once
#include <string_view>

#include <tessera/array/chunked.hpp>

namespace tessera::detail {

/// Returns `axes` after checking them, or the last `count` axes if it is empty.
dims window_axes(std::string_view call, const dims& shape, const dims& axes, int count);

/// Returns a view whose value axes are `axes`, in that order; all other axes are keys.
strided over_axes(const strided& array, const dims& axes);

/// Does the same for chunks. An axis whose halo covers `reach` stays whole, since its chunks cannot show.
chunking over_axes(const chunking& chunks, const dims& axes, const dims& reach);

}  // namespace tessera::detail
