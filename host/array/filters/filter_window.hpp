// The window that a filter's arguments ask for.
#pragma once
#include <tessera/array/filters.hpp>

namespace tessera::detail {

struct placed_window {
  footprint window;
  dims axes;  ///< the axes of the window's rows and columns, or only that of its columns
  /// A mean of very many bytes is filtered as uint16, whose totals are float64.
  bool widens_bytes;
};

/// Checks the window against an array of `shape`. Throws `input_error`.
placed_window place_window(const dims& shape, const filter_kind& kind, const dims& axes);

}  // namespace tessera::detail
