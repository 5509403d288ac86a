// Formats that tessera does not read. They are known by their first bytes, so that none is half read as
// delimited text, and so that a refusal can name them.
#pragma once
#include <string_view>

#include "host/io/input_stream.hpp"

namespace tessera::io {

/// Refuses a file with the signature of such a binary format.
void refuse_foreign_binary(input_stream& file);

/// Refuses a file that is not text, and whose format is unknown.
void refuse_binary(input_stream& file);

/// Refuses JSON, libsvm and their like. `table` is `head` after the lines that the user skips.
void refuse_foreign_text(const input_stream& file, std::string_view head, std::string_view table);

}  // namespace tessera::io
