#include "host/io/table/table_reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include <tessera/buffer.hpp>
#include <tessera/error.hpp>

#include "host/io/byte_order.hpp"
#include "host/io/table/columns.hpp"
#include "host/io/table/convert.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/format.hpp"

namespace tessera {
namespace io {
namespace {

/// Without rows, a file's length vouches for no width.
constexpr index_t widest_without_rows = index_t{1} << 20;

opened_array open_table(const open_request& request, table& result) {
  const auto refuse = [&](const message& cause) { throw file_error(in_file(result.path), cause); };
  const input source = identify(result.path);
  if (source.format.holds == content::image)
    refuse("this is an image, which is read as an array and not as a table");
  result.format = source.format.name;
  opened_array opened = source.format.open(source, request, result);
  opened.marks_missing &= !request.options.drop_missing;
  if (opened.chose_columns) return opened;

  const array_shape& shape = opened.reader->shape();
  const index_t width = shape.columns();
  if (!opened.first_row) result.shape = shape.extents;
  if (shape.extents.empty()) refuse("a 0-d array has no rows");
  if (shape.extents.size() > 2 && source.format.holds == content::array && !request.options.flatten)
    refuse(formatted("a {}-d array of {}: a table has 1 or 2 axes", shape.extents.size(),
                     describe_shape(shape.extents)));
  if (width == 0) refuse(formatted("a {} array has no columns", describe_shape(shape.extents)));
  if (result.shape.front() == 0 && width > widest_without_rows)
    refuse(formatted("the header says 0 rows of {} columns", width));
  result.columns = {.count = width, .used = std::vector<index_t>(width)};
  std::ranges::iota(result.columns.used, 0);
  const std::vector<index_t> requested = requested_columns(result, request.options);
  if (!requested.empty() && requested != result.columns.used) result.columns.used = opened.picked = requested;
  return opened;
}

/// How many rows are left out for one cause.
struct drop_tally {
  index_t count = 0;
  index_t first = 0;

  void add(index_t row) {
    if (count++ == 0) first = row;
  }
};

std::vector<index_t> rows_to_drop(matrix_view values, index_t first, const read_options& options,
                                  drop_tally& missing, drop_tally& zero) {
  std::vector<index_t> rows;
  visit(values.type(), [&]<class T>(T) {
    for (index_t row = 0; row < values.rows(); ++row) {
      const std::span cells(static_cast<const T*>(values.row(row)), values.columns());
      if (options.drop_missing &&
          std::ranges::any_of(cells, [](T cell) { return std::isnan(static_cast<double>(cell)); }))
        missing.add(rows.emplace_back(first + row));
      else if (options.drop_zero_rows &&
               std::ranges::all_of(cells, [](T cell) { return static_cast<double>(cell) == 0; }))
        zero.add(rows.emplace_back(first + row));
    }
  });
  return rows;
}

/// Text is parsed to float64, which has already rounded an integer this large.
std::optional<misfit> find_rounded_integer(matrix_view parsed) {
  const std::span values(static_cast<const double*>(parsed.data()), parsed.rows() * parsed.columns());
  const index_t at =
      std::ranges::find_if(values, [](double v) { return std::abs(v) >= 0x1p53; }) - values.begin();
  if (at == std::ssize(values)) return {};
  return misfit{at / parsed.columns(), at % parsed.columns(), "integers in text are exact only below 2^53"};
}

}  // namespace

table_reader::table_reader(const std::filesystem::path& path, const open_request& request)
    : description_{.path = path},
      stored_(open_table(request, description_)),
      type_(request.options.type.value_or(stored_.reader->shape().type)),
      file_rows_(stored_.reader->shape().rows()),
      dropped_(request.space),
      threads_(request.options.threads),
      asked_type_(request.options.type) {
  if (!stored_.first_row) {
    const index_range own = request.fraction.of(file_rows_);
    stored_.first_row = skipped_rows_ = own.first;
    file_rows_ = own.count;
  }
  if (request.options.drop_missing || request.options.drop_zero_rows) find_missing(request.options);
}

void table_reader::find_missing(const read_options& options) {
  const array_shape& shape = stored_.reader->shape();
  if (!options.drop_zero_rows && visit(shape.type, []<class T>(T) { return std::is_integral_v<T>; })) return;
  drop_tally missing, zero;
  const index_t step = std::min(rows_per_piece(shape.row_bytes()), file_rows_);
  const buffer piece(step * shape.row_bytes());
  for (index_t first = 0; first < file_rows_; first += step)
    dropped_.append(rows_to_drop(read_picked(first, std::min(step, file_rows_ - first), piece.data()), first,
                                 options, missing, zero));
  dropped_.trim();
  if (missing.count > 0)
    description_.notes.add(formatted("a cell is missing in {} of {} rows, first in row {}; ", missing.count,
                                     file_rows_, *stored_.first_row + missing.first) +
                           option_name{"drop_missing"} + " leaves those out");
  if (zero.count > 0)
    description_.notes.add(formatted("{} of {} rows are zero and have no direction, first row {}; ",
                                     zero.count, file_rows_, *stored_.first_row + zero.first) +
                           option_name{"drop_zero_rows"} + " leaves those out");
}

void table_reader::read_stored(index_t first_file_row, index_t count, void* to) const {
  stored_.reader->read_rows(skipped_rows_ + first_file_row, count, to);
  if (!stored_.marks_missing) return;
  const array_shape& shape = stored_.reader->shape();
  visit(shape.type, [&, width = shape.columns()]<class T>(T) {
    for (index_t row = 0; row < count; ++row)
      for (const index_t column : description_.columns.used)
        if (std::isnan(static_cast<double>(static_cast<const T*>(to)[row * width + column])))
          throw file_error(place_of({.code = errc::missing_value,
                                     .row = *stored_.first_row + first_file_row + row,
                                     .column = column,
                                     .file = description_.path}),
                           "the value is missing; " + option_name{"drop_missing"} + " leaves out such rows");
  });
}

matrix_view table_reader::read_picked(index_t first_file_row, index_t count, void* room) const {
  const array_shape& shape = stored_.reader->shape();
  read_stored(first_file_row, count, room);
  if (!stored_.picked.empty())
    visit_word(size_of(shape.type), [&, width = shape.columns()]<class Word>(Word) {
      Word* const elements = static_cast<Word*>(room);
      std::vector<Word> kept(columns());
      for (index_t row = 0; row < count; ++row) {
        std::ranges::transform(stored_.picked, kept.begin(),
                               [&](index_t column) { return elements[row * width + column]; });
        std::ranges::copy(kept, elements + row * kept.size());
      }
    });
  return {room, shape.type, count, columns()};
}

bool table_reader::is_as_stored() const {
  return stored_.picked.empty() && dropped_.count() == 0 && type_ == stored_.reader->shape().type;
}

void table_reader::read(index_t first, index_t count, void* to, dtype wanted) {
  if (count == 0) return;
  if (is_as_stored() && wanted == type_) return read_stored(first, count, to);

  const array_shape& shape = stored_.reader->shape();
  const index_t start = dropped_.file_row(first);
  const index_t end = dropped_.file_row(first + count - 1) + 1;
  const index_t step = std::min(rows_per_piece(shape.row_bytes()), end - start);
  const buffer piece(step * shape.row_bytes());
  const bool two_steps = type_ != shape.type && type_ != wanted;
  const buffer between(two_steps ? step * columns() * size_of(type_) : 0);
  const index_t picked_bytes = columns() * static_cast<index_t>(size_of(shape.type));
  for (index_t top = start, done = 0; top < end; top += step) {
    const index_t bottom = std::min(top + step, end);
    const matrix_view all = read_picked(top, bottom - top, piece.data());
    index_t kept = 0;
    for_each_kept_run(top, bottom, dropped_.between(top, bottom), [&](index_t row, index_t length) {
      std::memmove(piece.as<char>() + kept * picked_bytes, all.row(row - top), length * picked_bytes);
      kept += length;
    });
    matrix_view values = all.slice(0, kept);
    if (two_steps) {
      convert(values, first + done, between.data(), type_);
      values = {between.data(), type_, kept, columns()};
    }
    convert(values, first + done, static_cast<char*>(to) + done * columns() * size_of(wanted), wanted);
    done += kept;
  }
}

void table_reader::convert(matrix_view from, index_t first, void* to, dtype wanted) {
  std::optional<misfit> bad = find_lost_digits(from, wanted, description_.dialect.has_value());
  if (bad && wanted == asked_type_) {
    if (!std::exchange(has_rounded_, true)) description_.notes.add(bad->cause + ", so integers are rounded");
    bad.reset();
  } else if (bad) {
    bad->cause += "; leave its column out with " + option_name{"columns"} + ", or round it with " +
                  option_name{"type", std::string(to_string(wanted))};
  }
  if (description_.dialect && from.type() == dtype::float64 &&
      (wanted == dtype::int64 || wanted == dtype::uint64))
    bad = find_rounded_integer(from);
  if (from.type() == wanted)
    std::memcpy(to, from.data(), from.rows() * from.columns() * size_of(wanted));
  else if (!bad)
    bad = copy_converted(from, to, wanted, threads_);
  if (bad)
    throw input_error(locate({.code = errc::out_of_range, .row = first + bad->row, .column = bad->column}),
                      bad->cause);
}

std::shared_ptr<void> table_reader::in_place(bool may_map) const {
  std::shared_ptr<void> all = is_as_stored() ? stored_.reader->in_place(may_map) : nullptr;
  if (!all) return nullptr;
  return {all, static_cast<char*>(all.get()) + skipped_rows_ * stored_.reader->shape().row_bytes()};
}

error_place table_reader::locate(error_fields fields) const {
  if (fields.row) fields.row = *stored_.first_row + dropped_.file_row(*fields.row);
  return place_in(description_, std::move(fields));
}

void refuse_text_options(const table& binary, const read_options& options) {
  if (options.delimiter || options.decimal || options.header || options.skip_lines > 0)
    throw input_error(
        in_file(binary.path, errc::bad_option),
        formatted("a delimiter, a decimal mark, a header and lines to skip are for text, but this is {}",
                  binary.format));
}

}  // namespace io

error_place locate(const table& contents, const error_fields& refused) {
  error_fields fields = refused;
  for (const index_t dropped : contents.dropped_rows)
    if (fields.row && dropped <= *fields.row) ++*fields.row;
  return io::place_in(contents, fields);
}

table read_table(const std::filesystem::path& path, const read_options& options) {
  const default_float_mode mode;
  io::table_reader reader(path, {options, std::make_shared<spill_space>()});
  table result = reader.description();
  if (!result.dialect) io::refuse_text_options(result, options);
  result.dropped_rows = reader.dropped().between(0, reader.file_rows());
  if (auto elements = reader.in_place(/*may_map=*/true)) {
    result.values = matrix(std::move(elements), reader.type(), reader.rows(), reader.columns());
  } else {
    result.values = matrix(reader.type(), reader.rows(), reader.columns());
    reader.read(0, reader.rows(), result.values.data(), reader.type());
  }
  return result;
}

}  // namespace tessera
