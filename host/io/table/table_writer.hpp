#pragma once
#include "host/io/formats/formats.hpp"

namespace tessera::io {

/// Writes a table piece by piece, in the format that the file's name tells and a type that the format has.
class table_writer {
 public:
  /// Exactly the rows of `shape` must follow, or `write` or `finish` refuses. The caller commits the file.
  table_writer(output_file& file, const source_shape& shape, const write_options& options);

  /// Throws `input_error` for a value that the stored type cannot hold. If the rows are those of
  /// `origin`, the error names the value's place there.
  void write(matrix_view rows, const file_source* origin = nullptr);
  void finish();

 private:
  void write_dense(matrix_view rows);
  output_file& file_;
  source_shape shape_;
  dtype type_;  // in the file
  int threads_;
  array_writer writer_;
  index_t written_ = 0;
};

}  // namespace tessera::io
