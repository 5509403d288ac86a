// Infers the delimiter and the decimal mark.
#pragma once
#include <string_view>
#include <vector>

#include <tessera/io.hpp>

#include "host/io/input_file.hpp"
#include "host/io/text/cell.hpp"

namespace tessera::io {

struct record {
  const char* start;
  const char* end;  ///< past its line end
  std::vector<cell> cells;
};

/// The first records of a text, split by its dialect.
struct text_sample {
  text_dialect dialect;
  std::vector<record> records;
  index_t width = 0;  ///< the commonest number of cells among records that hold a number
};

/// `text` is the part of `file` that is to be read. Refuses a file whose decimal mark is ambiguous.
text_sample sample_text(const input_file& file, std::string_view text, const read_options& options,
                        std::vector<std::string>& notes);

}  // namespace tessera::io
