// Choosing columns, and naming them in messages.
#pragma once
#include <string>
#include <vector>

#include <tessera/io.hpp>

namespace tessera::io {

/// The columns of `file` that `options` asks for, or empty if it leaves the choice to the file.
/// `file.columns.used` holds its columns of numbers. Throws `input_error`.
std::vector<index_t> requested_columns(const table& file, const read_options& options);

/// "column 3", or "column 3 ('weight')".
std::string describe_column(const column_choice& columns, index_t column);

/// With a question mark for each control character.
std::string on_one_line(std::string text);

/// A file's text within a message: in quotes, on one line, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace tessera::io
