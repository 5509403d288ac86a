#pragma once
#include <algorithm>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera {

/// The enumerator whose place in `names` holds `name`. Throws `input_error`, listing the names.
template <class Enum, class Names>
Enum parse_name(const std::string& option, std::string_view name, const Names& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw input_error(
        {{.code = errc::bad_option, .argument = option}},
        formatted("the {} is '{}', but must be one of {}", option, name, join_text(names, ", ")));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace tessera
