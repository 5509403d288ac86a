// Checks of axes and shapes. Each throws `input_error`, starting with `call` and naming the values.
#pragma once
#include <string_view>

#include <tessera/array/strided.hpp>
#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

template <>
struct std::formatter<tessera::dims> : std::formatter<std::string_view> {
  auto format(const tessera::dims& values, std::format_context& context) const {
    return formatter<std::string_view>::format(to_string(values), context);
  }
};

namespace tessera::detail {

template <class... Arguments>
[[noreturn]] void refuse(std::format_string<Arguments...> message, Arguments&&... arguments) {
  throw input_error(formatted(message, std::forward<Arguments>(arguments)...));
}

/// Returns text such as "(2 | 3, 4)", with the key axes left of the bar.
std::string describe(const strided& array);

/// `axes` must be different axes of `shape`.
void check_axes(std::string_view call, const dims& axes, const dims& shape);

/// Returns the axes below `rank` that are not in `axes`, in ascending order.
dims other_axes(const dims& axes, int rank);
dims sorted(const dims& axes, int rank);
dims shifted(dims axes, index_t by);

/// Returns `values` if it has `count` entries, or else its only entry repeated.
dims one_for_each(std::string_view call, std::string_view what, const dims& values, int count);

}  // namespace tessera::detail
