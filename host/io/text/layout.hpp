// Infers where a text's rows begin, and what its columns are called and hold.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include <tessera/io.hpp>

#include "host/io/input_stream.hpp"
#include "host/io/rows.hpp"

namespace tessera::io {

enum class column_kind { numbers, text, row_names, empty };

struct text_layout {
  text_dialect dialect;
  std::vector<column_kind> kinds;
  std::vector<std::string> names;  ///< one a column, or none
  index_t rows_start;              ///< the byte at which the first row begins
};

/// Refuses a file that is not text or holds no number. Adds what it skips or assumes to `notes`.
/// Reads only the file's head, unless a column is empty there.
text_layout infer_layout(input_stream& file, const open_request& request, std::vector<std::string>& notes);

}  // namespace tessera::io
