#pragma once
#include <optional>
#include <variant>
#include <vector>

#include <tessera/element.hpp>

namespace tessera {

/// Python's `start:stop:step`. Negative bounds count from the end, and bounds are clipped to the axis.
struct range {
  std::optional<index_t> start = {};
  std::optional<index_t> stop = {};
  index_t step = 1;
};

/// Python's `:`.
inline constexpr range every;

/// Indices along one axis, in any order and with repeats.
using index_list = std::vector<index_t>;

/// What `slice` takes from one axis. A single index drops the axis.
using selector = std::variant<index_t, range, index_list>;

}  // namespace tessera
