// Infers the delimiter, and splits a text's first records by it.
#pragma once
#include <string_view>
#include <vector>

#include <tessera/io.hpp>

#include "host/io/formats/text/scanner.hpp"
#include "host/io/input_stream.hpp"

namespace tessera::io {

struct record {
  const char* start;
  const char* end;  ///< past its line end
  std::vector<cell> cells;
  bool after_hash = false;    ///< so it may prove to be a comment
  bool like_comment = false;  ///< and a space follows that

  std::string_view text() const { return {start, end}; }
  bool has_number() const {
    return std::ranges::any_of(cells, [](const cell& c) { return is_number(c.text); });
  }
};

/// The first lines of a file, which messages count from.
struct text_head {
  const input_stream& stream;
  std::string_view bytes;

  index_t line(const char* at) const { return line_of({at, at}, bytes); }
};

/// The first records of a text, split by its dialect.
struct text_sample {
  text_dialect dialect;  ///< without its decimal mark, which depends on the columns that are used
  std::vector<record> records;
  index_t width = 0;  ///< the commonest number of cells among records that hold a number
};

/// Whether the start of a text is long enough that more of it would not change the sample.
bool holds_sample(std::string_view text);

/// `text` is the part of a file that is to be read.
text_sample sample_text(std::string_view text, const read_options& options);

}  // namespace tessera::io
