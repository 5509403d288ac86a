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
  number,
  missing,    ///< empty, or a marker such as NA
  formatted,  ///< a number dressed for the eye, such as 1,234.5 or (12) or 5%, which is never guessed at
  word,
};

/// The value, if all of `text` is one number.
std::optional<double> parse_number(std::string_view text, char decimal);

/// Digits, perhaps with a sign and a fraction. That is much quicker to tell than the value.
bool is_plain_number(std::string_view text, char decimal);

inline bool is_number(std::string_view text, char decimal) {
  return is_plain_number(text, decimal) || parse_number(text, decimal);
}

cell_kind classify(std::string_view text, char decimal);

/// "#N/A", "#DIV/0!", "#NAME?" and their kin, in any language.
bool is_spreadsheet_error(std::string_view text);

/// Whether `text` reads both as a fraction and as a whole number with a separator of thousands, as 1,234
/// does.
bool may_be_thousands(std::string_view text);

}  // namespace tessera::io
