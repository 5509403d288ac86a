// Infers where a text's rows begin, and what its columns are called and hold.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "host/io/formats/formats.hpp"
#include "host/io/formats/text/dialect.hpp"
#include "host/io/formats/text/lines.hpp"

namespace tessera::io {

struct text_layout : row_pattern {
  std::vector<std::string> names;  ///< one a column, or none
  index_t rows_start;              ///< the byte at which the first row begins
  std::string_view head;           ///< the file's first bytes, which the stream holds
  std::vector<record> first_rows;  ///< these lie in `head`
  /// Whether the decimal mark was stated or shown. Only then can the other mark separate thousands.
  bool mark_is_known = false;

  std::vector<index_t> columns_of(column_kind kind) const {
    std::vector<index_t> columns;
    for (index_t column = 0; column < std::ssize(kinds); ++column)
      if (kinds[column] == kind) columns.push_back(column);
    return columns;
  }
};

/// Infers all but the decimal mark. Refuses a file that is not delimited text or holds no number, and adds
/// what it skips or assumes to `notes`. Reads only the file's head, unless a column is empty there.
text_layout infer_layout(input_stream& file, const open_request& request, note_list& notes);

/// The mark that the first rows show in the `used` columns, or none if they would read alike with a point.
/// Refuses a file whose numbers could mean two things.
std::optional<char> infer_decimal(const text_head& file, const text_layout& layout,
                                  std::span<const index_t> used, const read_options& options,
                                  note_list& notes);

/// `rows` have two cells around a comma and no header. They may be one column with decimal commas.
void doubt_commas(const text_head& file, std::span<const record> rows, bool under_title, note_list& notes);

}  // namespace tessera::io
