// The window that a filter's arguments ask for.
#pragma once
#include <tessera/array/filters.hpp>

namespace tessera::detail {

struct placed_window {
  footprint window;
  dims axes;  ///< of its rows and its columns, or just of its columns
  /// For a mean of so many bytes that they must be filtered as uint16, whose totals are float64.
  bool widens_bytes;
};

/// For an array of `shape`. Throws `input_error`.
placed_window place_window(const dims& shape, const filter_kind& kind, const dims& axes);

}  // namespace tessera::detail
