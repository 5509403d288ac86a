// Tells which lines are rows, where a line's first bytes do not. A line that fits the table is one.
#pragma once
#include <string_view>
#include <vector>

#include <tessera/io.hpp>

#include "host/io/formats/text/cell.hpp"

namespace tessera::io {

enum class column_kind { numbers, text, row_names, empty };

/// What the rows of a text look like.
struct row_pattern {
  text_dialect dialect;
  std::vector<column_kind> kinds;
};

/// Whether `text` begins with "#", "##" or so and then a space.
bool begins_like_comment(std::string_view text, char delimiter);

/// `text` begins with a line that begins with '#', as comments, "#ff0000" and "#DIV/0!" do.
bool is_comment(std::string_view text, const row_pattern& pattern);

/// `text` begins with a record of several lines. Its quotes are stray if its first and last lines are rows of
/// their own, or its first two, or its last two. While the pattern has no columns, two lines need only have
/// numbers in the same place.
bool has_stray_quotes(std::string_view text, const row_pattern& pattern);

struct split_row {
  std::vector<cell> cells;  ///< none for a comment or an empty row
  const char* end;
};

/// What `text` begins with. That is much slower than the parser's way.
split_row next_row(std::string_view text, const row_pattern& pattern);

/// The line that `text` begins with, and its end.
std::string_view first_line_of(std::string_view text);

}  // namespace tessera::io
