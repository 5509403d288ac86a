// What the text of one cell means.
#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace tessera::io {

struct cell {
  std::string_view text;  ///< without its quotes and the blanks around it
  bool quoted = false;

  /// The text with its doubled quotes undone.
  std::string unescaped() const;
};

enum class cell_kind {
  number,     ///< with either decimal mark
  missing,    ///< empty, or a marker such as NA
  formatted,  ///< a number with a symbol, such as 5% or $12, which is never guessed at
  word,
};

/// A cell's value, and what had to be assumed for it.
struct cell_value {
  double value;
  bool may_be_fraction = false;  ///< 1,234 is 1234, but 1.234 with the other decimal mark
  bool accounting_sign = false;  ///< (12) and 12- are -12
  bool rounded_integer = false;  ///< float64 cannot hold all its digits
};

/// The value, if all of `text` is one number. True and false are 1 and 0.
std::optional<cell_value> read_number(std::string_view text, char decimal);

inline std::optional<double> parse_number(std::string_view text, char decimal) {
  return read_number(text, decimal).transform([](const cell_value& read) { return read.value; });
}

/// Tries a decimal point, and then a decimal comma.
inline std::optional<double> parse_number(std::string_view text) {
  return parse_number(text, '.').or_else([&] { return parse_number(text, ','); });
}

/// "true" or "false", in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

/// Digits, perhaps with a sign and a fraction. That is much quicker to tell than the value.
bool is_plain_number(std::string_view text, char decimal);

inline bool is_number(std::string_view text, char decimal) {
  return is_plain_number(text, decimal) || read_number(text, decimal);
}

inline bool is_number(std::string_view text) {
  return is_plain_number(text, '.') || is_plain_number(text, ',') || parse_number(text);
}

inline char other_mark(char decimal) { return decimal == '.' ? ',' : '.'; }

cell_kind classify(std::string_view text);

/// "#N/A", "#DIV/0!", "#NAME?" and their kin, in any language.
bool is_spreadsheet_error(std::string_view text);

}  // namespace tessera::io
