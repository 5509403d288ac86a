#include "host/io/table/table_writer.hpp"

#include <tessera/device.hpp>
#include <tessera/error.hpp>
#include <tessera/output.hpp>

#include "host/io/messages.hpp"
#include "host/io/table/convert.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace io {

table_writer::table_writer(output_file& file, const source_shape& shape, const write_options& options)
    : file_(file),
      shape_(shape),
      type_(format_to_write(file.path()).stored_type(shape.type)),
      threads_(options.threads) {
  std::vector<index_t> extents = {shape.rows, shape.columns};
  if (options.as_vector && shape.columns == 1) extents.pop_back();
  writer_ = format_to_write(file.path()).create(file, {type_, extents}, options);
}

void table_writer::write(matrix_view rows, const file_source* origin) {
  if (const index_t left = shape_.rows - written_;
      rows.type() != shape_.type || rows.columns() != shape_.columns || rows.rows() > left)
    throw input_error(in_file(file_.path()),
                      formatted("a piece is {} x {} {}, but {} x {} {} remain", rows.rows(), rows.columns(),
                                to_string(rows.type()), left, shape_.columns, to_string(shape_.type)));
  const default_float_mode mode;
  if (type_ == rows.type() && rows.stride() == rows.columns()) return write_dense(rows);
  const index_t step = std::min(rows_per_piece(rows.columns()), rows.rows());
  matrix dense(type_, step, rows.columns());
  for (index_t first = 0; first < rows.rows(); first += step) {
    const index_t count = std::min(step, rows.rows() - first);
    const matrix_view piece = rows.slice(first, count);
    const auto refuse = [&](const misfit& bad, const message& advice) {
      const error_fields at = {errc::out_of_range, "points", written_ + bad.row, bad.column, file_.path()};
      if (origin == nullptr)
        throw input_error(place_of({at.code, {}, at.row, at.column, at.file}), bad.cause);
      throw input_error(origin->locate(at).value(), bad.cause + advice);
    };
    if (const auto bad = copy_converted(piece, dense.data(), type_, threads_)) refuse(*bad, {});
    if (const auto bad =
            find_lost_digits(piece, type_, origin != nullptr && origin->files().front()->dialect))
      refuse(*bad, "; choose another format, or round it with " +
                       option_name{"type", std::string(to_string(type_))});
    write_dense(dense.view().slice(0, count));
  }
}

void table_writer::finish() {
  if (written_ < shape_.rows)
    throw input_error(in_file(file_.path()), formatted("{} rows are missing", shape_.rows - written_));
  writer_.finish();
}

void table_writer::write_dense(matrix_view rows) {
  writer_.write(rows.data(), rows.rows() * rows.columns() * static_cast<index_t>(size_of(type_)));
  written_ += rows.rows();
}

}  // namespace io

void write_table(const std::filesystem::path& path, matrix_view values, const write_options& options) {
  if (const device where = device_of(values.data()); where.is_cuda())
    throw input_error(io::in_file(path),
                      formatted("the values are on {}; copy them to the host", to_string(where)));
  const default_float_mode mode;
  io::output_file file(path);
  io::table_writer writer(file, {values.type(), values.rows(), values.columns()}, options);
  writer.write(values);
  writer.finish();
  file.commit();
}

void write_table(output_files& files, const std::filesystem::path& path, file_source& rows, int threads) {
  const default_float_mode mode;
  const table& first_file = *rows.files().front();
  write_options options = {.as_vector = first_file.shape.size() == 1, .threads = threads};
  if (const column_choice& columns = first_file.columns; !columns.names.empty())
    for (const index_t column : columns.used) options.column_names.push_back(columns.names[column]);

  const source_shape shape = rows.shape();
  io::table_writer writer(files.open(path), shape, options);
  matrix piece(shape.type, std::min(io::rows_per_piece(shape.columns), shape.rows), shape.columns);
  for (index_t first = 0; first < shape.rows; first += piece.rows()) {
    const index_t count = std::min(piece.rows(), shape.rows - first);
    rows.read(first, count, piece.data(), nullptr);
    writer.write(piece.view().slice(0, count), &rows);
  }
  writer.finish();
}

dtype stored_type(const std::filesystem::path& path, dtype type) {
  return io::format_to_write(path, /*allow_images=*/true).stored_type(type);
}

}  // namespace tessera
