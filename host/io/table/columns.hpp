// Choosing columns, and naming them in messages.
#pragma once
#include <string>
#include <vector>

#include <tessera/io.hpp>
#include "host/io/messages.hpp"

namespace tessera::io {

/// The columns of `file` that `options` asks for, or empty if it leaves the choice to the file.
/// `file.columns.used` holds its columns of numbers. Throws `input_error`.
std::vector<index_t> requested_columns(const table& file, const read_options& options);

/// Gives "column 3", or "column 3 ('weight')".
std::string describe_column(const column_choice& columns, index_t column);

/// Adds the words for a place in `file`, as in "x.csv: row 7, column 2 ('age')". The row of `fields` is the
/// file's, and its column is one of those that are used.
error_place place_in(const table& file, error_fields fields);

}  // namespace tessera::io
