// Parsing one text in several processes, each its own range of bytes.
#pragma once
#include "host/io/formats/text/rows.hpp"

namespace tessera::io {

/// Parses this process's part of the rows of a seekable file.
parsed_rows parse_part(input_stream& file, const text_layout& layout, const column_choice& columns,
                       const open_request& request);

}  // namespace tessera::io
