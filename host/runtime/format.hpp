// std::format behind one call that is not inline, so that its machinery is compiled once.
#pragma once
#include <format>
#include <string>
#include <string_view>

namespace tessera {

std::string vformatted(std::string_view pattern, std::format_args arguments);

template <class... Arguments>
std::string formatted(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return vformatted(pattern.get(), std::make_format_args(arguments...));
}

/// Joins the items of a range, with `separator` between them.
template <class Range>
std::string join_text(const Range& items, std::string_view separator) {
  std::string text;
  for (std::string_view before; const auto& item : items) {
    text += formatted("{}{}", before, item);
    before = separator;
  }
  return text;
}

}  // namespace tessera
