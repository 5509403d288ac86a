// Delimited text. Reading takes three steps: the dialect and the layout are inferred from a sample of the
// first records, then all rows are parsed in parallel and held to what was inferred.
#pragma once
#include <tessera/error.hpp>
#include <tessera/io.hpp>

#include "host/io/input_file.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

/// A text without one row of numbers, which therefore has no width either.
struct no_rows_error : file_error {
  using file_error::file_error;
};

void read_text(const input_file& file, const read_options& options, table& result);

/// Writes the shortest digits that read back to the same values.
void write_text(output_file& file, matrix_view values, char delimiter, const write_options& options);

}  // namespace tessera::io
