// Infers where a text's rows begin, and what its columns are called and hold.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include <tessera/io.hpp>

#include "host/io/input_file.hpp"

namespace tessera::io {

enum class column_kind { numbers, text, row_names, empty };

struct text_layout {
  text_dialect dialect;
  std::vector<column_kind> kinds;
  std::vector<std::string> names;  ///< one a column, or none
  std::string_view rows;           ///< from the first row to the end of the file
};

/// Refuses a file that is not text or holds no number. Adds what it skips or assumes to `notes`.
text_layout infer_layout(const input_file& file, const read_options& options,
                         std::vector<std::string>& notes);

}  // namespace tessera::io
