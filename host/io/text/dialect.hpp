// Infers the delimiter and the decimal mark.
#pragma once
#include <string_view>
#include <vector>

#include <tessera/io.hpp>

#include "host/io/input_stream.hpp"
#include "host/io/text/cell.hpp"

namespace tessera::io {

/// The first lines of a file, which messages count from.
struct text_head {
  const input_stream& stream;
  std::string_view bytes;
};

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

/// Whether the start of a text is long enough that more of it would not change the sample.
bool holds_sample(std::string_view text);

/// `text` is the part of `file` that is to be read. Refuses a file whose decimal mark is ambiguous.
text_sample sample_text(const text_head& file, std::string_view text, const read_options& options,
                        std::vector<std::string>& notes);

}  // namespace tessera::io
