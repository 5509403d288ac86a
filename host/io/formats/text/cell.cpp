#include "host/io/formats/text/cell.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "host/io/formats/text/quick_number.hpp"

namespace tessera::io {
namespace {

using words = std::span<const std::string_view>;

constexpr auto missing_markers = std::to_array<std::string_view>(
    {"", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "None", "\\N", "?", "-", "--", "."});
constexpr auto decorations =
    std::to_array<std::string_view>({"-", "+", "(", ")", "%", "$", "\u20ac", "\u00a3", "\u00a5", " "});
constexpr auto group_separators = std::to_array<std::string_view>({",", ".", "'", " "});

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

/// Puts ASCII in the place of typeset minus signs, spaces and apostrophes, and of full-width characters.
std::string in_ascii(std::string_view text) {
  constexpr std::pair<std::string_view, char> forms[] = {{"\u2212", '-'}, {"\u2013", '-'}, {"\u00a0", ' '},
                                                         {"\u202f", ' '}, {"\u2009", ' '}, {"\u2019", '\''}};
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  std::string ascii;
  while (!text.empty()) {
    std::pair form(text.substr(0, 1), text.front());
    if (text.size() >= 3 && text.starts_with("\xef\xbc"))  // U+FF01 stands for U+0021, and so on
      form = {text.substr(0, 3), static_cast<char>((text[2] & 0x3f) + 0x20)};
    for (const auto& known : forms)
      if (text.starts_with(known.first)) form = known;
    if (form.second != ' ' || !ascii.empty()) ascii += form.second;
    text.remove_prefix(form.first.size());
  }
  return ascii.erase(ascii.find_last_not_of(' ') + 1);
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

/// Whether `text` is a whole number of which `value` has lost digits.
bool has_lost_digits(std::string_view text, double value) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (!std::ranges::all_of(text, is_digit)) return false;
  std::array<char, 320> exact;
  const char* end =
      std::to_chars(exact.begin(), exact.end(), std::abs(value), std::chars_format::fixed, 0).ptr;
  return text.substr(text.find_first_not_of('0')) != std::string_view(exact.data(), end);
}

std::optional<cell_value> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  const bool underflow =
      problem == std::errc::result_out_of_range && text.find('-', 1) != std::string_view::npos;
  if (problem != std::errc{} && !underflow) return std::nullopt;
  return cell_value{.value = value,
                    .rounded_integer = std::abs(value) >= 0x1p53 && has_lost_digits(text, value)};
}

/// Takes the separators of thousands out of a number without a sign. Returns the separator, or 0.
char ungroup(std::string& text, char decimal) {
  std::string_view rest = text;
  const std::size_t leading = strip_digits(rest);
  if (leading == 0 || leading > 3 || text.front() == '0' || rest.empty()) return 0;
  const char separator = rest.front();
  if (separator == decimal || !std::ranges::contains(group_separators, rest.substr(0, 1))) return 0;
  while (rest.starts_with(separator)) {
    rest.remove_prefix(1);
    if (strip_digits(rest) != 3) return 0;
  }
  if (!rest.empty() && (rest.front() != decimal || !std::ranges::all_of(rest.substr(1), is_digit))) return 0;
  std::erase(text, separator);
  return separator;
}

/// A number as people and spreadsheets write it.
std::optional<cell_value> parse_dressed(std::string text, char decimal) {
  const bool in_brackets = text.starts_with('(') && text.ends_with(')');
  const bool accounting = in_brackets || text.ends_with('-');
  const bool negative = accounting || text.starts_with('-');
  if (accounting) text.pop_back();
  if (in_brackets || (!accounting && (negative || text.starts_with('+')))) text.erase(0, 1);
  if (text.starts_with('-') || text.ends_with(',')) return std::nullopt;

  const std::size_t length = text.size();
  const char separator = ungroup(text, decimal);
  const std::size_t mark = text.find(decimal);
  if (decimal != '.' && text.contains('.')) return std::nullopt;
  if (mark != std::string::npos) {
    text[mark] = '.';
    std::ranges::replace(text, 'D', 'e');  // Fortran's exponent
  }
  std::optional<cell_value> read = parse_plain(text);
  if (!read) return std::nullopt;
  if (negative) read->value = -read->value;
  read->may_be_fraction =
      separator == other_mark(decimal) && text.size() + 1 == length && mark == std::string::npos;
  read->accounting_sign = accounting;
  return read;
}

}  // namespace

std::string cell::unescaped() const {
  std::string result;
  for (std::size_t i = 0; i < text.size(); i += quoted && text.substr(i, 2) == "\"\"" ? 2 : 1)
    result += text[i];
  return result;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const auto spells = [&](std::string_view word) {
    return std::ranges::equal(text, word, {}, [](char c) { return static_cast<char>(c | 0x20); });
  };
  return spells("true") ? std::optional(true) : spells("false") ? std::optional(false) : std::nullopt;
}

std::optional<cell_value> read_number(std::string_view text, char decimal) {
  if (text.empty()) return std::nullopt;
  const bool begins_with_letter = (text.front() | 0x20) >= 'a' && (text.front() | 0x20) <= 'z';
  if (decimal == '.' || begins_with_letter)
    if (const auto plain = parse_plain(text)) return plain;
  if (!begins_with_letter) return parse_dressed(in_ascii(text), decimal);
  return parse_boolean(text).transform([](bool truth) { return cell_value{truth ? 1.0 : 0.0}; });
}

bool is_plain_number(std::string_view text, char decimal) {
  if (text.size() > 300) return false;  // it might overflow
  if (text.starts_with('-')) text.remove_prefix(1);
  if (strip_digits(text) == 0) return false;
  if (!text.starts_with(decimal)) return text.empty();
  text.remove_prefix(1);
  return strip_digits(text) > 0 && text.empty();
}

cell_kind classify(std::string_view text) {
  if (is_number(text)) return cell_kind::number;
  if (std::ranges::count(missing_markers, text) > 0 || is_spreadsheet_error(text) ||
      text.find_first_not_of('*') == std::string_view::npos)
    return cell_kind::missing;
  return is_formatted_number(in_ascii(text)) ? cell_kind::formatted : cell_kind::word;
}

bool is_spreadsheet_error(std::string_view text) {
  const auto is_prose = [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); };
  return text == "#N/A" || text == "#N/D" || text == "#NV" ||
         (text.size() > 3 && text.front() == '#' && (text.back() == '!' || text.back() == '?') &&
          std::ranges::none_of(text, is_prose));
}

}  // namespace tessera::io
