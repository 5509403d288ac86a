// The table of formats. A new format is one file with its reader and writer, and one row in formats.cpp.
#pragma once
#include <array>
#include <filesystem>
#include <string_view>

#include "host/io/formats/rows.hpp"
#include "host/io/input_stream.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

struct format {
  std::string_view name;
  /// How its files' names end, before any ".gz".
  std::array<std::string_view, 4> endings;
  /// Fills in the table's shape and columns, but not its values.
  opened_rows (*open)(const std::shared_ptr<input_stream>&, const open_request&, table&);
  /// Begins a file of one axis or two, of a type that `stored_type` returns.
  std::unique_ptr<row_writer> (*create)(output_file&, const array_shape&, const write_options&);
  /// The type in which it stores elements of a given type.
  dtype (*stored_type)(dtype);
  /// Whether a file's first bytes are of this format, if it has a signature.
  bool (*recognises)(std::string_view) = nullptr;
};

/// By the signature; failing that by the name; failing that, text. Refuses a binary format that is not read.
const format& format_to_read(input_stream& file);

/// By the name; CSV for a pipe whose name tells nothing. Throws `file_error`, listing the endings.
const format& format_to_write(const std::filesystem::path& path);

}  // namespace tessera::io
