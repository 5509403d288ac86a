// Decides which of a text's columns and rows are data, and says what it leaves out.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <tessera/error.hpp>

#include "host/io/columns.hpp"
#include "host/io/file_name.hpp"
#include "host/io/table.hpp"
#include "host/io/text/layout.hpp"
#include "host/io/text/rows.hpp"
#include "host/io/text/scanner.hpp"
#include "host/io/text/text.hpp"

namespace tessera::io {
namespace {

constexpr index_t shortest_counter = 20;

void note_left_out(table& result, const std::vector<index_t>& columns, std::string_view reason) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [&](index_t column) { return describe_column(result.columns, column); });
  if (!names.empty())
    result.notes.push_back(fmt::format("left out as {}: {}", reason, fmt::join(names, ", ")));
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

void leave_out_counter(table& result) {
  const matrix& values = result.values;
  if (result.columns.used.front() != 0 || values.columns() == 1 || values.rows() < shortest_counter) return;
  const auto cells = values.values<double>();
  if (cells[0] != std::floor(cells[0])) return;
  for (index_t row = 1; row < values.rows(); ++row)
    if (cells[row * values.columns()] - cells[0] != static_cast<double>(row)) return;
  note_left_out(result, {0}, "row ids, counting up by one");
  std::vector<index_t> others(values.columns() - 1);
  std::iota(others.begin(), others.end(), 1);
  keep_columns(result, others);
}

/// A last row that is labelled as a total, and sums a column, is no point.
void leave_out_totals(const input_file& file, std::string_view last_row, table& result) {
  const matrix& values = result.values;
  const index_t last = values.rows() - 1;
  const auto is_label = [](const cell& c) {
    const std::string text = lower_case(std::string(c.text));
    return text.find("total") != std::string::npos || text.starts_with("sum");
  };
  if (last < 2 || std::ranges::none_of(scanner::split(last_row, result.dialect->delimiter), is_label)) return;
  for (index_t column = 0; column < values.columns(); ++column) {
    double sum = 0;
    for (index_t row = 0; row < last; ++row) sum += std::isnan(values(row, column)) ? 0 : values(row, column);
    if (std::abs(sum - values(last, column)) >= 1e-4 * std::abs(sum) || std::isnan(values(last, column)))
      continue;
    result.notes.push_back(
        fmt::format("line {} is skipped, as it holds totals", line_of(last_row, file.bytes())));
    result.values = reshaped(values, last, values.columns());
    return;
  }
}

}  // namespace

void read_text(const input_file& file, const read_options& options, table& result) {
  const text_layout layout = infer_layout(file, options, result.notes);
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
    file.refuse("no column holds numbers other than row ids; choose --columns");

  const parsed_rows parsed = parse_rows(file, layout, result.columns, options);
  result.values = parsed.values;
  if (parsed.separator_lines > 0)
    result.notes.push_back(fmt::format("lines of bare separators are skipped: {}", parsed.separator_lines));
  leave_out_totals(file, parsed.last_row, result);
  result.shape = {result.values.rows(), result.columns.count};
  if (find_ids) leave_out_counter(result);
}

}  // namespace tessera::io
