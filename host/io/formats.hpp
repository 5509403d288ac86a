// The table of formats. A new format is one file with its reader and writer, and one row in formats.cpp.
#pragma once
#include <array>
#include <filesystem>
#include <string_view>

#include <tessera/io.hpp>

#include "host/io/input_file.hpp"
#include "host/io/output_file.hpp"

namespace tessera::io {

struct format {
  std::string_view name;
  /// How its files' names end, before any ".gz".
  std::array<std::string_view, 4> endings;
  /// Fills in the values, the shape and the columns.
  void (*read)(const input_file&, const read_options&, table&);
  /// Writes dense rows of a type that `stored_type` returns.
  void (*write)(output_file&, matrix_view, const write_options&);
  /// The type in which it stores elements of a given type.
  dtype (*stored_type)(dtype);
  /// Whether bytes are of this format, if it has a signature.
  bool (*recognises)(std::string_view) = nullptr;
};

/// By the name; failing that by the signature; failing that, text.
const format& format_to_read(const std::filesystem::path& path, std::string_view bytes);

/// By the name; CSV for a pipe whose name tells nothing. Throws `file_error`, listing the endings.
const format& format_to_write(const std::filesystem::path& path);

}  // namespace tessera::io
