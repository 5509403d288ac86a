// Parses a text's rows in parallel.
#pragma once
#include <string_view>

#include <tessera/io.hpp>

#include "host/io/input_file.hpp"
#include "host/io/text/layout.hpp"

namespace tessera::io {

struct parsed_rows {
  matrix values;              ///< float64
  std::string_view last_row;  ///< from its start to the end of the file
  index_t separator_lines;    ///< lines of bare separators, which are not rows
};

/// Refuses the first row that does not fit `layout`. With `options.drop_missing` a missing cell is NaN.
parsed_rows parse_rows(const input_file& file, const text_layout& layout, const column_choice& columns,
                       const read_options& options);

}  // namespace tessera::io
