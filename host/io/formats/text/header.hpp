// Tells the lines at the top of a table apart: titles, the header, units, and the first row.
#pragma once
#include <span>
#include <string>

#include "host/io/formats/text/dialect.hpp"
#include "host/io/formats/text/lines.hpp"

namespace tessera::io {

struct table_top {
  const char* rows_start;
  std::vector<std::string> names = {};  ///< one a column, or none
  index_t header_line = 0;
};

/// `records` are the first of `text`, less its comments, and not none. Refuses a first line that could as
/// well be a header as a row.
table_top find_top(const text_head& file, std::string_view text, std::span<const record> records,
                   const row_pattern& pattern, const read_options& options, note_list& notes);

enum class first_line { row, likely_row, ambiguous, header };

/// Tells whether the numbers in the first line are values or the names of columns. `lines` are the first
/// records of a table, and not none.
first_line judge_first_line(std::span<const record> lines);

}  // namespace tessera::io
