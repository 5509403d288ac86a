// The text is cut into chunks at line ends. Counting each chunk's lines reserves its rows of the matrix, so
// that threads parse straight into place. A cut may fall inside a quoted cell; that shows when the chunk
// before it ends elsewhere, and the chunk is then parsed again from there.
#include "host/io/text/rows.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "host/io/columns.hpp"
#include "host/io/text/scanner.hpp"
#include "host/runtime/queue.hpp"

namespace tessera::io {
namespace {

constexpr index_t chunk_bytes = index_t{1} << 18;
constexpr index_t unused = -1;

/// Why a row cannot be read.
struct fault {
  const char* row_start;
  index_t column;  // `unused` if the row has too few cells or too many
  std::string_view text = {};
};

/// The records that begin in a stretch of text.
struct chunk {
  const char* start;
  const char* end;
  index_t first_slot = 0;  // the rows of the matrix that are reserved for it
  index_t slots = 0;
};

struct chunk_result {
  const char* stop;  // past the last record, which may be beyond the chunk
  const char* last_row = nullptr;
  index_t rows = 0;
  index_t separator_lines = 0;
  std::optional<fault> problem = {};
};

class row_parser {
 public:
  row_parser(const text_layout& layout, const column_choice& columns, bool allow_missing)
      : dialect_(layout.dialect),
        end_(layout.rows.data() + layout.rows.size()),
        targets_(columns.count, unused),
        width_(std::ssize(columns.used)),
        allow_missing_(allow_missing) {
    for (index_t target = 0; target < width_; ++target) targets_[columns.used[target]] = target;
  }

  chunk_result parse(const chunk& part, double* values) const {
    scanner input({part.start, end_}, dialect_.delimiter);
    chunk_result result{};
    while (input.position() < part.end) {
      const char* start = input.position();
      const scanner::line line = input.begin_line();
      if (line == scanner::line::separators) ++result.separator_lines;
      if (line != scanner::line::record) continue;
      result.last_row = start;
      if (!parse_row(input, values + (part.first_slot + result.rows) * width_, result)) break;
      ++result.rows;
    }
    result.stop = input.position();
    return result;
  }

 private:
  bool parse_row(scanner& input, double* row, chunk_result& result) const {
    const auto fail = [&](index_t column, std::string_view text = {}) {
      result.problem = {result.last_row, column, text};
      return false;
    };
    for (const index_t& target : targets_) {
      if (!input.in_record()) return fail(unused);
      if (target != unused && input.next_number(dialect_.decimal, row[target])) [[likely]]
        continue;
      const cell next = input.next_cell();
      if (target != unused && !parse_cell(next.text, row[target]))
        return fail(&target - targets_.data(), next.text);
    }
    while (input.in_record())
      if (!input.next_cell().text.empty()) return fail(unused);
    return true;
  }

  bool parse_cell(std::string_view text, double& value) const {
    const auto number = parse_number(text, dialect_.decimal);
    value = number.value_or(std::numeric_limits<double>::quiet_NaN());
    return number || (allow_missing_ && classify(text, dialect_.decimal) == cell_kind::missing);
  }

  text_dialect dialect_;
  const char* end_;
  std::vector<index_t> targets_;  // for each column of the file, its column of the matrix
  index_t width_;
  bool allow_missing_;
};

std::vector<chunk> cut_into_chunks(std::string_view text, index_t cells_in_row, int threads) {
  std::vector<chunk> chunks;
  const char* const end = text.data() + text.size();
  for (const char* start = text.data(); start != end; start = chunks.back().end)
    chunks.push_back({start, next_line(start + std::min(chunk_bytes, end - start), end)});

#pragma omp parallel for schedule(dynamic, 16) num_threads(threads) if (chunks.size() > 1)
  for (chunk& part : chunks) {
    // A row takes a byte for each cell, so that blank lines cannot reserve more than the file could fill.
    part.slots = std::min(count_lines({part.start, part.end}), (part.end - part.start) / cells_in_row + 1);
  }
  for (std::size_t i = 1; i < chunks.size(); ++i)
    chunks[i].first_slot = chunks[i - 1].first_slot + chunks[i - 1].slots;
  return chunks;
}

std::string advice(std::string_view text, char decimal, index_t row) {
  const cell_kind kind = classify(text, decimal);
  if (kind == cell_kind::missing)
    return fmt::format("the cell is {}; --drop-missing leaves such rows out",
                       text.empty() ? "empty" : "missing (" + quote(text) + ")");
  if (parse_number(text, decimal == '.' ? ',' : '.') && !may_be_thousands(text))
    return fmt::format(
        "{} is not a number with the decimal mark '{}'; use one mark, and name it with --decimal",
        quote(text), decimal);
  if (kind == cell_kind::formatted)
    return fmt::format("{} is not a plain number; write it like -1234{}5, or choose other --columns",
                       quote(text), decimal);
  return fmt::format(
      "{} is not a number; correct it, or {}", quote(text),
      row == 0 ? "give --header or --skip-lines if the line is no row" : "choose other --columns");
}

[[noreturn]] void refuse(const input_file& file, const text_dialect& dialect, const column_choice& columns,
                         const fault& problem, index_t row) {
  const std::string_view from_row = file.bytes().substr(problem.row_start - file.bytes().data());
  const index_t line = line_of(from_row, file.bytes());
  const index_t cells = scanner::split(from_row, dialect.delimiter).size();
  if (problem.column == unused || cells < columns.count)
    file.refuse(fmt::format("line {}: the row has {} cell{}, but the table has {} column{}{}", line, cells,
                            cells == 1 ? "" : "s", columns.count, columns.count == 1 ? "" : "s",
                            row == 0 ? "; if it is no row, give --skip-lines" : ""));
  file.refuse(fmt::format("line {}, {}: {}", line, describe_column(columns, problem.column),
                          advice(problem.text, dialect.decimal, row)));
}

}  // namespace

parsed_rows parse_rows(const input_file& file, const text_layout& layout, const column_choice& columns,
                       const read_options& options) {
  const int threads = resolve_threads(options.threads);
  const index_t width = std::ssize(columns.used);
  std::vector<chunk> chunks = cut_into_chunks(layout.rows, columns.count, threads);
  const index_t slots = chunks.empty() ? 0 : chunks.back().first_slot + chunks.back().slots;
  const auto storage = std::make_shared<matrix>(dtype::float64, slots, width);
  double* const values = storage->values<double>().data();

  const row_parser parser(layout, columns, options.drop_missing);
  std::vector<chunk_result> results(chunks.size());
  // Long runs of chunks keep two threads from waiting on the same fresh huge page.
#pragma omp parallel for schedule(guided) num_threads(threads) if (chunks.size() > 1)
  for (std::size_t i = 0; i < chunks.size(); ++i) results[i] = parser.parse(chunks[i], values);

  parsed_rows parsed{};
  index_t rows = 0;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (i > 0 && chunks[i].start != results[i - 1].stop) {
      chunks[i].start = results[i - 1].stop;
      results[i] = parser.parse(chunks[i], values);
    }
    const chunk_result& result = results[i];
    if (result.problem) refuse(file, layout.dialect, columns, *result.problem, rows + result.rows);
    if (rows != chunks[i].first_slot)  // lines that were no rows have left a gap
      std::memmove(values + rows * width, values + chunks[i].first_slot * width,
                   result.rows * width * sizeof(double));
    rows += result.rows;
    parsed.separator_lines += result.separator_lines;
    if (result.rows > 0) parsed.last_row = layout.rows.substr(result.last_row - layout.rows.data());
  }
  parsed.values = matrix({storage, values}, dtype::float64, rows, width);
  return parsed;
}

}  // namespace tessera::io
