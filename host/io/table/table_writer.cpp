#include "host/io/table/table_writer.hpp"

#include <tessera/device.hpp>
#include <tessera/error.hpp>

#include "host/io/formats/formats.hpp"
#include "host/io/messages.hpp"
#include "host/io/table/convert.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace io {

table_writer::table_writer(output_file& file, const source_shape& shape, const write_options& options)
    : file_(file), type_(format_to_write(file.path()).stored_type(shape.type)), threads_(options.threads) {
  std::vector<index_t> extents = {shape.rows, shape.columns};
  if (options.as_vector && shape.columns == 1) extents.pop_back();
  writer_ = format_to_write(file.path()).create(file, {type_, extents}, options);
}

void table_writer::write(matrix_view rows) {
  if (type_ == rows.type() && rows.stride() == rows.columns()) return write_dense(rows);
  const index_t step = std::min(rows_per_piece(rows.columns()), rows.rows());
  matrix dense(type_, step, rows.columns());
  for (index_t first = 0; first < rows.rows(); first += step) {
    const index_t count = std::min(step, rows.rows() - first);
    std::optional<misfit> bad = copy_converted(rows.slice(first, count), dense.data(), type_, threads_);
    if (!bad) bad = find_lost_digits(rows.slice(first, count), type_);
    if (bad)
      throw input_error(place_of({.code = errc::out_of_range,
                                  .row = written_ + bad->row,
                                  .column = bad->column,
                                  .file = file_.path()}),
                        bad->cause);
    write_dense(dense.view().slice(0, count));
  }
}

void table_writer::write_dense(matrix_view rows) {
  writer_->write(rows);
  written_ += rows.rows();
}

void write_table(output_file& file, matrix_view values, const write_options& options) {
  const default_float_mode mode;
  table_writer writer(file, {values.type(), values.rows(), values.columns()}, options);
  writer.write(values);
  writer.finish();
}

}  // namespace io

void write_table(const std::filesystem::path& path, matrix_view values, const write_options& options) {
  if (const device where = device_of(values.data()); where.is_cuda())
    throw input_error(io::in_file(path),
                      formatted("the values are on {}; copy them to the host", to_string(where)));
  io::output_file file(path);
  io::write_table(file, values, options);
  file.commit();
}

}  // namespace tessera
