// Parses a text's rows in parallel.
#pragma once
#include <memory>
#include <string>

#include "host/io/input_stream.hpp"
#include "host/io/rows.hpp"

namespace tessera::io {

struct parsed_rows {
  std::shared_ptr<spill_store> values;  ///< float64
  index_t start = 0;                    ///< the byte of the first record
  index_t stop = 0;                     ///< the byte after the last
  index_t rows = 0;
  index_t separator_lines = 0;  ///< lines of bare separators, which are not rows
  std::string last_row = {};
  index_t last_line = 0;  ///< of the last row, with the line at `start` as 1
};

/// Parses the records that begin from byte `start` up to `end`, and refuses the first that does not fit the
/// dialect and the columns of `file_table`. With `options.drop_missing` a missing cell is NaN.
parsed_rows parse_rows(input_stream& file, index_t start, index_t end, const table& file_table,
                       const open_request& request);

}  // namespace tessera::io
