#pragma once
#include <optional>
#include <string>

#include "host/io/formats/formats.hpp"
#include "host/io/table/dropped_rows.hpp"

namespace tessera::io {

/// One file of any format as a table, with the rows, the columns and the type that were asked for.
class table_reader {
 public:
  table_reader(const std::filesystem::path& path, const open_request& request);

  /// The table has neither values nor dropped rows.
  const table& description() const { return description_; }
  dtype type() const { return type_; }
  index_t rows() const { return file_rows_ - dropped_.count(); }
  index_t columns() const { return std::ssize(description_.columns.used); }
  /// This process's rows, dropped ones included.
  index_t file_rows() const { return file_rows_; }
  const dropped_rows& dropped() const { return dropped_; }

  /// Writes dense rows of `wanted`, converted by way of `type()`. Throws `input_error` with the place of a
  /// value that does not fit.
  void read(index_t first, index_t count, void* to, dtype wanted);
  /// See `array_reader::in_place`.
  std::shared_ptr<void> in_place(bool may_map) const;
  void add_note(const message& note) { description_.notes.add(note); }
  /// See `array_reader::close`.
  void close() { stored_.reader->close(); }

  /// Turns a row and a column of this table into those of the file.
  error_place locate(error_fields fields) const;

 private:
  bool is_as_stored() const;
  void read_stored(index_t first_file_row, index_t count, void* to) const;
  matrix_view read_picked(index_t first_file_row, index_t count, void* room) const;
  void find_missing(const read_options& options);
  void convert(matrix_view from, index_t first, void* to, dtype wanted);

  table description_;
  opened_array stored_;
  dtype type_;
  index_t skipped_rows_ = 0;  // the reader's rows before this process's
  index_t file_rows_;
  dropped_rows dropped_;
  int threads_;
  std::optional<dtype> asked_type_;  // to which alone integers may be rounded
  bool has_rounded_ = false;
};

/// Input without any text would otherwise ignore such options in silence.
void refuse_text_options(const table& binary, const read_options& options);

}  // namespace tessera::io
