#include "host/io/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include <fmt/core.h>
#include <tessera/device.hpp>
#include <tessera/error.hpp>

#include "host/io/columns.hpp"
#include "host/io/convert.hpp"
#include "host/io/formats.hpp"

namespace tessera {
namespace io {
namespace {

/// Without rows, a file's length vouches for no width.
constexpr index_t widest_without_rows = index_t{1} << 20;

void drop_rows_with_nan(table& contents) {
  matrix& values = contents.values;
  const index_t width = values.columns();
  index_t kept = 0;
  visit(values.type(), [&]<class T>(T) {
    T* const elements = values.values<T>().data();
    for (index_t row = 0; row < values.rows(); ++row) {
      const std::span cells(elements + row * width, width);
      if (std::ranges::any_of(cells, [](T cell) { return std::isnan(static_cast<double>(cell)); }))
        contents.dropped_rows.push_back(row);
      else if (kept++ != row)
        std::ranges::copy(cells, elements + (kept - 1) * width);
    }
  });
  if (kept < values.rows())
    contents.notes.push_back(
        fmt::format("a cell is missing in {} of {} rows, first in row {}; --drop-missing leaves those out",
                    values.rows() - kept, values.rows(), contents.dropped_rows.front()));
  values = reshaped(values, kept, width);
}

/// Text is parsed to float64, which has already rounded an integer this large.
void refuse_rounded_integers(const table& contents) {
  const auto values = contents.values.values<double>();
  const index_t at =
      std::ranges::find_if(values, [](double v) { return std::abs(v) >= 0x1p53; }) - values.begin();
  if (at < std::ssize(values))
    throw input_error(
        describe_place(contents, at / contents.values.columns(), at % contents.values.columns()) +
        ": integers in text are exact only below 2^53");
}

}  // namespace

matrix reshaped(const matrix& values, index_t rows, index_t columns) {
  const auto owner = std::make_shared<matrix>(values);
  return {{owner, owner->data()}, values.type(), rows, columns};
}

void fill_from_array(table& result, const nd_array& array, const read_options& options) {
  const auto refuse = [&](std::string_view cause) {
    throw file_error(fmt::format("{}: {}", result.path.string(), cause));
  };
  if (array.shape.empty()) refuse("a 0-d array has no rows");
  const index_t rows = array.shape.front();
  const index_t width =
      std::accumulate(array.shape.begin() + 1, array.shape.end(), index_t{1}, std::multiplies());
  if (width == 0) refuse(fmt::format("a {} array has no columns", describe_shape(array.shape)));
  if (rows == 0 && width > widest_without_rows)
    refuse(fmt::format("the header says 0 rows of {} columns", width));

  result.values = matrix(array.elements, array.type, rows, width);
  result.shape = array.shape;
  result.columns = {.count = width, .used = std::vector<index_t>(width)};
  std::iota(result.columns.used.begin(), result.columns.used.end(), 0);
  const std::vector<index_t> requested = requested_columns(result, options);
  if (!requested.empty() && requested != result.columns.used) keep_columns(result, requested);
}

void keep_columns(table& contents, std::span<const index_t> columns) {
  matrix& values = contents.values;
  visit(values.type(), [&]<class T>(T) {
    T* const elements = values.values<T>().data();
    std::vector<T> kept(columns.size());
    for (index_t row = 0; row < values.rows(); ++row) {
      const T* cells = elements + row * values.columns();
      std::ranges::transform(columns, kept.begin(), [&](index_t column) { return cells[column]; });
      std::ranges::copy(kept, elements + row * kept.size());
    }
  });
  values = reshaped(values, values.rows(), std::ssize(columns));
  std::vector<index_t> used;
  for (const index_t column : columns) used.push_back(contents.columns.used[column]);
  contents.columns.used = std::move(used);
}

void convert(table& contents, dtype type, int threads) {
  if (contents.values.type() == type) return;
  if (contents.dialect && (type == dtype::int64 || type == dtype::uint64)) refuse_rounded_integers(contents);
  matrix converted(type, contents.values.rows(), contents.values.columns());
  if (const auto bad = copy_converted(contents.values, converted.data(), type, threads))
    throw input_error(fmt::format("{}: {}", describe_place(contents, bad->row, bad->column), bad->cause));
  contents.values = converted;
}

std::string describe_place(const table& contents, index_t row, std::optional<index_t> column) {
  for (const index_t dropped : contents.dropped_rows) row += dropped <= row ? 1 : 0;
  return fmt::format("{}: row {}{}", contents.path.string(), row,
                     column ? ", " + describe_column(contents.columns, contents.columns.used[*column]) : "");
}

std::vector<index_t> shape_to_write(matrix_view values, const write_options& options) {
  if (options.as_vector && values.columns() == 1) return {values.rows()};
  return {values.rows(), values.columns()};
}

void write_table(output_file& file, matrix_view values, const write_options& options) {
  const format& target = format_to_write(file.path());
  const dtype type = target.stored_type(values.type());
  if (type == values.type() && values.stride() == values.columns())
    return target.write(file, values, options);

  matrix dense(type, values.rows(), values.columns());
  if (const auto bad = copy_converted(values, dense.data(), type, options.threads))
    throw input_error(
        fmt::format("{}: row {}, column {}: {}", file.path().string(), bad->row, bad->column, bad->cause));
  target.write(file, dense, options);
}

}  // namespace io

table read_table(const std::filesystem::path& path, const read_options& options) {
  table result{.path = path};
  {
    const io::input_file file(path);
    const io::format& source = io::format_to_read(path, file.bytes());
    result.format = source.name;
    source.read(file, options, result);
  }
  if (options.drop_missing) io::drop_rows_with_nan(result);
  if (options.type) io::convert(result, *options.type, options.threads);
  return result;
}

void write_table(const std::filesystem::path& path, matrix_view values, const write_options& options) {
  if (const device where = device_of(values.data()); where.is_cuda())
    throw input_error(
        fmt::format("{}: the values are on {}; copy them to the host", path.string(), to_string(where)));
  io::output_file file(path);
  io::write_table(file, values, options);
  file.commit();
}

}  // namespace tessera
