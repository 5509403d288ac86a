// Delimited text. Reading takes three steps: the dialect and the layout are inferred from a sample of the
// first records, then all rows are parsed, piece by piece and in parallel, and held to what was inferred.
#pragma once
#include <tessera/error.hpp>
#include <tessera/io.hpp>

#include "host/io/formats/rows.hpp"
#include "host/io/input_stream.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

opened_rows open_text(const std::shared_ptr<input_stream>& file, const open_request& request, table& result);

/// Writes the shortest digits that read back to the same values.
std::unique_ptr<row_writer> create_text(output_file& file, const array_shape& shape, char delimiter,
                                        const write_options& options);

}  // namespace tessera::io
