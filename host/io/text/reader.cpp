// Decides which of a text's columns and rows are data, and says what it leaves out.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <tessera/error.hpp>

#include "host/io/columns.hpp"
#include "host/io/file_name.hpp"
#include "host/io/parts.hpp"
#include "host/io/text/layout.hpp"
#include "host/io/text/pieces.hpp"
#include "host/io/text/scanner.hpp"
#include "host/io/text/shares.hpp"
#include "host/io/text/text.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

constexpr index_t shortest_counter = 20;

void note_left_out(table& result, const std::vector<index_t>& columns, std::string_view reason) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [&](index_t column) { return describe_column(result.columns, column); });
  if (!names.empty()) result.notes.push_back(formatted("left out as {}: {}", reason, join_text(names, ", ")));
}

std::vector<index_t> columns_of_kind(const text_layout& layout, column_kind kind) {
  std::vector<index_t> columns;
  for (index_t column = 0; column < std::ssize(layout.kinds); ++column)
    if (layout.kinds[column] == kind) columns.push_back(column);
  return columns;
}

void leave_out_named_ids(table& result) {
  column_choice& columns = result.columns;
  if (columns.names.empty()) return;
  const auto is_id = [&](index_t column) { return lower_case(columns.names[column]) == "id"; };
  std::vector<index_t> ids;
  std::ranges::copy_if(columns.used, std::back_inserter(ids), is_id);
  std::erase_if(columns.used, is_id);
  note_left_out(result, ids, "row ids");
}

/// The rows that this process parsed, among those of all processes.
struct parsed_share {
  parsed_rows own;
  process_share processes;
  index_t width;
  index_t first_row = 0;
  index_t all_rows = 0;

  bool holds_last_row() const { return own.rows > 0 && first_row + own.rows == all_rows; }

  /// Calls `take` with the number and the cells of each row, until it returns false. Tells if it never did.
  template <class F>
  bool all_of_rows(F take) const {
    const index_t row_bytes = width * index_t{sizeof(double)};
    const index_t step = std::min(rows_per_piece(16 * row_bytes), own.rows);
    std::vector<double> piece(step * width);
    for (index_t top = 0; top < own.rows; top += step) {
      const index_t rows = std::min(step, own.rows - top);
      own.values->read(top * row_bytes, piece.data(), rows * row_bytes);
      for (index_t row = 0; row < rows; ++row)
        if (!take(first_row + top + row, &piece[row * width])) return false;
    }
    return true;
  }

  /// Each value added up over the processes.
  std::vector<double> sum(const std::vector<double>& values) const {
    const std::vector<double> all = gather(processes, values);
    std::vector<double> sums(values.size());
    for (std::size_t i = 0; i < all.size(); ++i) sums[i % sums.size()] += all[i];
    return sums;
  }
};

bool first_column_counts_up(const parsed_share& share) {
  std::vector<double> base;  // the number that row 0 would have; none without rows
  const bool counts = share.all_of_rows([&](index_t row, const double* cells) {
    if (base.empty()) base = {cells[0] - static_cast<double>(row)};
    return cells[0] - base[0] == static_cast<double>(row);
  });
  if (!counts) base = {std::numeric_limits<double>::quiet_NaN()};
  const std::vector<double> bases = gather(share.processes, base);
  return std::ranges::all_of(bases, [&](double value) { return value == std::floor(bases.front()); });
}

/// A last row that is labelled as a total, and sums a column, is no point.
bool ends_with_totals(const parsed_share& share, const text_dialect& dialect) {
  const auto is_label = [](const cell& c) {
    const std::string text = lower_case(std::string(c.text));
    return text.contains("total") || text.starts_with("sum");
  };
  const bool labelled =
      share.holds_last_row() &&
      std::ranges::any_of(scanner::split(share.own.last_row, dialect.delimiter, dialect.escapes), is_label);
  if (share.all_rows < 3 || share.sum({labelled ? 1.0 : 0.0}).front() == 0) return false;

  std::vector<double> above(share.width);
  std::vector<double> last(share.width);
  share.all_of_rows([&](index_t row, const double* cells) {
    if (row + 1 == share.all_rows)
      last.assign(cells, cells + share.width);
    else
      for (index_t i = 0; i < share.width; ++i) above[i] += std::isnan(cells[i]) ? 0 : cells[i];
    return true;
  });
  above = share.sum(above);
  last = share.sum(last);
  for (index_t i = 0; i < share.width; ++i)
    if (std::abs(above[i] - last[i]) < 1e-4 * std::abs(above[i])) return true;
  return false;
}

/// A text that can be read only from its start is parsed whole by every process.
parsed_share parse(input_stream& file, index_t start, const open_request& request, const table& result) {
  const bool shared = request.processes.size > 1 && file.is_seekable();
  parsed_share share = {shared
                            ? parse_share(file, start, result, request)
                            : parse_rows(file, start, std::numeric_limits<index_t>::max(), result, request),
                        shared ? request.processes : process_share{}, std::ssize(result.columns.used)};
  const std::vector<double> counts = gather(share.processes, {static_cast<double>(share.own.rows)});
  share.first_row = total_before(counts, share.processes.rank);
  share.all_rows = total_before(counts, share.processes.size);
  return share;
}

void leave_out_lines(input_stream& file, parsed_share& share, table& result) {
  if (const double bare = share.sum({static_cast<double>(share.own.separator_lines)}).front(); bare > 0)
    result.notes.push_back(formatted("lines of bare separators are skipped: {:.0f}", bare));
  if (!ends_with_totals(share, *result.dialect)) return;
  const index_t line = share.holds_last_row() ? lines_before(file, share.own.start) + share.own.last_line : 0;
  result.notes.push_back(formatted("line {:.0f} is skipped, as it holds totals",
                                   share.sum({static_cast<double>(line)}).front()));
  if (share.holds_last_row()) --share.own.rows;
  --share.all_rows;
}

}  // namespace

opened_rows open_text(const std::shared_ptr<input_stream>& file, const open_request& request, table& result) {
  const read_options& options = request.options;
  const text_layout layout = infer_layout(*file, request, result.notes);
  result.dialect = layout.dialect;
  result.columns = {std::ssize(layout.kinds), layout.names, columns_of_kind(layout, column_kind::numbers)};

  std::vector<index_t> requested = requested_columns(result, options);
  const bool find_ids = requested.empty() && !options.keep_ids;
  if (requested.empty()) {
    note_left_out(result, columns_of_kind(layout, column_kind::row_names), "row names");
    note_left_out(result, columns_of_kind(layout, column_kind::text), "text");
    note_left_out(result, columns_of_kind(layout, column_kind::empty), "empty");
  } else {
    result.columns.used = std::move(requested);
  }
  if (find_ids) leave_out_named_ids(result);
  if (result.columns.used.empty())
    file->refuse("no column holds numbers other than row ids; choose --columns");

  parsed_share share = parse(*file, layout.rows_start, request, result);
  leave_out_lines(*file, share, result);
  result.shape = {share.all_rows, result.columns.count};
  opened_rows opened = {read_store(share.own.values, {dtype::float64, {share.own.rows, share.width}})};
  if (share.processes.size > 1) opened.first_row = share.first_row;

  if (find_ids && result.columns.used.front() == 0 && share.width > 1 && share.all_rows >= shortest_counter &&
      first_column_counts_up(share)) {
    note_left_out(result, {0}, "row ids, counting up by one");
    result.columns.used.erase(result.columns.used.begin());
    opened.picked.resize(share.width - 1);
    std::ranges::iota(opened.picked, 1);
  }
  return opened;
}

}  // namespace tessera::io
