// Work in which each element depends on its neighbours: the axes that its window spans, and the halo that a
// part of an axis, such as a shard or a file's block, must see of the rest.
#pragma once
#include <string_view>
#include <vector>

#include <tessera/array/filters.hpp>
#include <tessera/array/part.hpp>

#include "host/runtime/index_range.hpp"

namespace tessera::detail {

/// Returns `axes` after checking them, or the last `count` axes if it is empty.
dims window_axes(std::string_view call, const dims& shape, const dims& axes, int count);

/// Returns a view whose value axes are `axes`, in that order; all other axes are keys.
strided over_axes(const strided& array, const dims& axes);

/// Does the same for chunks. An axis whose halo covers `reach` stays whole, since its chunks cannot show.
chunking over_axes(const chunking& chunks, const dims& axes, const dims& reach);

struct placed_window {
  footprint window;
  dims axes;  ///< the axes of the window's rows and columns, or only that of its columns
  /// A mean of very many bytes is filtered as uint16, whose totals are float64.
  bool widens_bytes;
};

/// Checks the window against an array of `shape`. Throws `input_error`.
placed_window place_window(const dims& shape, const filter_kind& kind, const dims& axes);

/// Returns the axes that a filter works on in an array of `shape`, and its radius along each.
halo_plan halo_of(const dims& shape, const filter_kind& kind, const filter_options& options);

/// Extends `part` of an axis of `length` by `reach` on each side. Only under `wrap` may the result pass the
/// axis's ends. Otherwise it stops at them, so the border mode applies where it should.
index_range widen(index_range part, index_t length, index_t reach, border mode);

/// Splits a widened part into the ranges of the axis that it covers, in order.
std::vector<index_range> wrapped_runs(index_range wide, index_t length);

}  // namespace tessera::detail
