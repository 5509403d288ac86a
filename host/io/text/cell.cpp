#include "host/io/text/cell.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "host/io/text/quick_number.hpp"

namespace tessera::io {
namespace {

using words = std::span<const std::string_view>;

constexpr auto missing_markers = std::to_array<std::string_view>(
    {"", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "None", "\\N", "?", "-", "--", "."});
constexpr auto decorations = std::to_array<std::string_view>(
    {"-", "+", "\u2212", "(", ")", "%", "$", "\u20ac", "\u00a3", "\u00a5", " ", "\u00a0"});
constexpr auto group_separators = std::to_array<std::string_view>({",", ".", "'", " ", "\u00a0", "\u202f"});

bool strip_prefix(std::string_view& text, words prefixes) {
  const auto found = std::ranges::find_if(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
  if (found != prefixes.end()) text.remove_prefix(found->size());
  return found != prefixes.end();
}

std::size_t strip_digits(std::string_view& text) {
  const std::size_t count = std::ranges::find_if_not(text, is_digit) - text.begin();
  text.remove_prefix(count);
  return count;
}

/// Digits in groups of three, then perhaps a fraction, amid signs and symbols. Dates and codes do not pass.
bool is_formatted_number(std::string_view text) {
  while (strip_prefix(text, decorations)) continue;
  const std::size_t leading = strip_digits(text);
  if (leading == 0) return false;
  if (leading <= 3)
    for (std::string_view rest = text; strip_prefix(rest, group_separators) && strip_digits(rest) == 3;)
      text = rest;
  if (text.starts_with('.') || text.starts_with(',')) {
    text.remove_prefix(1);
    if (strip_digits(text) == 0) return false;
  }
  while (strip_prefix(text, decorations)) continue;
  return text.empty();
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  const bool underflow =
      problem == std::errc::result_out_of_range && text.find('-', 1) != std::string_view::npos;
  return problem == std::errc{} || underflow ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string cell::unescaped() const {
  std::string result;
  for (std::size_t i = 0; i < text.size(); i += quoted && text.substr(i, 2) == "\"\"" ? 2 : 1)
    result += text[i];
  return result;
}

std::optional<double> parse_number(std::string_view text, char decimal) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::size_t mark = text.find(decimal);
  if (decimal == '.') {
    if (const auto value = parse_plain(text)) return value;
  } else if (text.contains('.') || text.ends_with(decimal)) {
    return std::nullopt;
  }
  if (mark == std::string_view::npos) return parse_plain(text);

  std::string plain(text);
  plain[mark] = '.';
  std::ranges::replace(plain, 'D', 'e');  // Fortran's exponent
  return parse_plain(plain);
}

bool is_plain_number(std::string_view text, char decimal) {
  if (text.size() > 300) return false;  // it might overflow
  if (text.starts_with('-')) text.remove_prefix(1);
  if (strip_digits(text) == 0) return false;
  if (!text.starts_with(decimal)) return text.empty();
  text.remove_prefix(1);
  return strip_digits(text) > 0 && text.empty();
}

cell_kind classify(std::string_view text, char decimal) {
  if (is_number(text, decimal)) return cell_kind::number;
  if (std::ranges::count(missing_markers, text) > 0 || is_spreadsheet_error(text) ||
      text.find_first_not_of('*') == std::string_view::npos)
    return cell_kind::missing;
  return is_formatted_number(text) ? cell_kind::formatted : cell_kind::word;
}

bool is_spreadsheet_error(std::string_view text) {
  const auto is_prose = [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); };
  return text == "#N/A" || text == "#N/D" || text == "#NV" ||
         (text.size() > 3 && text.front() == '#' && (text.back() == '!' || text.back() == '?') &&
          std::ranges::none_of(text, is_prose));
}

bool may_be_thousands(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.starts_with('0')) return false;
  const std::size_t leading = strip_digits(text);
  return leading >= 1 && leading <= 3 && strip_prefix(text, group_separators) && strip_digits(text) == 3 &&
         text.empty();
}

}  // namespace tessera::io
