// The steps of reading and writing a table that all formats share.
#pragma once
#include <optional>
#include <span>
#include <string>

#include <tessera/io.hpp>

#include "host/io/nd_array.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

/// Shares the first elements of `values` in another shape.
matrix reshaped(const matrix& values, index_t rows, index_t columns);

/// Makes a row of each index of the first axis, and keeps the columns that `options` asks for.
void fill_from_array(table& result, const nd_array& array, const read_options& options);

/// Keeps the given columns of the values, in the given order. Works in place.
void keep_columns(table& contents, std::span<const index_t> columns);

/// Changes the element type. Throws `input_error` with the place of a value that does not fit.
void convert(table& contents, dtype type, int threads);

/// Where an element or a row of the values came from, as "x.csv: row 7, column 2 ('age')".
std::string describe_place(const table& contents, index_t row, std::optional<index_t> column);

/// One axis or two, as `options` asks.
std::vector<index_t> shape_to_write(matrix_view values, const write_options& options);

/// As the public `write_table`, but the caller commits the file.
void write_table(output_file& file, matrix_view values, const write_options& options);

}  // namespace tessera::io
