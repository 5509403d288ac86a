// Each piece is cut into chunks at line ends. Counting each chunk's lines reserves its rows of the matrix, so
// that threads parse straight into place. A cut may fall inside a quoted cell; that shows when the chunk
// before it ends elsewhere, and the chunk is then parsed again from there.
#include "host/io/formats/text/rows.hpp"

#include <algorithm>
#include <bitset>
#include <cstring>
#include <limits>
#include <utility>

#include "host/io/formats/text/pieces.hpp"
#include "host/io/formats/text/scanner.hpp"
#include "host/io/table/columns.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io {
namespace {

constexpr index_t chunk_bytes = index_t{1} << 17;
constexpr index_t unused = -1;

/// Why a row cannot be read.
struct fault {
  index_t column;  // `unused` if the row has too few cells or too many
  std::string_view text = {};
};

/// The records that begin in a stretch of text.
struct chunk {
  const char* start;
  const char* end;
  index_t lines = 0;
  index_t first_slot = 0;  // the rows of the matrix that are reserved for it
  index_t slots = 0;
};

/// Empty rows that follow one another.
struct empty_run {
  index_t rows_before;  // of its chunk, and not empty
  index_t count;
};

struct chunk_result {
  const char* stop;  // past the last record, which may be beyond the chunk; or at one left for the next piece
  std::string_view last_row = {};
  index_t rows = 0;
  std::vector<empty_run> empty_runs = {};
  index_t last_blanks = 0;
  std::array<std::pair<index_t, const char*>, remark_kinds> remarks = {};  // how many lines, and the first
  std::optional<fault> problem = {};
};

/// What one line turned out to be.
struct line_outcome {
  std::bitset<remark_kinds> remarks = {};
  std::optional<fault> problem = {};

  void add(remark kind) { remarks.set(static_cast<std::size_t>(kind)); }
  bool has(remark kind) const { return remarks.test(static_cast<std::size_t>(kind)); }
};

class row_parser {
 public:
  row_parser(const text_layout& layout, const column_choice& columns, const read_options& options)
      : layout_(layout),
        dialect_(layout.dialect),
        targets_(columns.count, unused),
        width_(std::ssize(columns.used)),
        allow_missing_(options.drop_missing),
        allow_rounding_(options.type.has_value()) {  // an integer type refuses such a value by itself
    for (index_t target = 0; target < width_; ++target) targets_[columns.used[target]] = target;
  }

  chunk_result parse(const text_pieces& piece, const chunk& part, double* values) const {
    const char* const end = piece.text().data() + piece.text().size();
    const char* const safe_end = piece.safe_end();
    chunk_result result{part.start};
    while (result.stop < part.end) {
      const char* const start = result.stop;
      double* const row = values + (part.first_slot + result.rows) * width_;
      scanner input({start, end}, dialect_.delimiter, dialect_.escapes);
      const scanner::line line = input.begin_line();
      line_outcome outcome;
      const bool is_plain =
          line == scanner::line::record && parse_row(input, row, outcome) && !input.has_joined_lines();
      const char* const stop =
          is_plain ? input.position() : parse_with_care({start, end}, safe_end, row, outcome);
      if (stop > safe_end) break;
      if (outcome.problem) {
        result.problem = outcome.problem;
        break;
      }
      result.stop = stop;
      if (outcome.remarks.any() && !tally(outcome, line, start, result)) [[unlikely]]
        continue;
      result.last_row = {start, stop};
      result.last_blanks = 0;
      ++result.rows;
    }
    return result;
  }

 private:
  /// Tells whether the line has values.
  static bool tally(line_outcome outcome, scanner::line line, const char* start, chunk_result& result) {
    for (std::size_t kind = 0; kind < remark_kinds; ++kind)
      if (auto& [count, first] = result.remarks[kind]; outcome.remarks[kind] && count++ == 0) first = start;
    if (!outcome.has(remark::empty_row)) return !outcome.has(remark::comment);
    if (result.empty_runs.empty() || result.empty_runs.back().rows_before != result.rows)
      result.empty_runs.emplace_back(result.rows, 0);
    ++result.empty_runs.back().count;
    result.last_blanks = line == scanner::line::blank ? result.last_blanks + 1 : 0;
    return false;
  }

  /// This slow path handles any kind of line. It returns where the next begins, or where the parser failed.
  [[gnu::noinline]] const char* parse_with_care(std::string_view text, const char* safe_end, double* row,
                                                line_outcome& outcome) const {
    outcome = {};
    scanner input(text, dialect_.delimiter, dialect_.escapes);
    const scanner::line line = input.begin_line();
    if (!input.in_record() || (line == scanner::line::hash && is_comment(text, layout_))) {
      outcome.add(input.in_record() ? remark::comment : remark::empty_row);
      return text.data() + first_line_of(text).size();
    }
    parse_row(input, row, outcome);
    if (input.has_joined_lines() && has_stray_quotes(text, layout_)) {
      const char* const stop = parse_with_care(first_line_of(text), safe_end, row, outcome);
      outcome.add(remark::stray_quote);
      return stop;
    }
    if (!outcome.problem) return input.position();

    // The first escape may come after the sample.
    scanner escaped(text, dialect_.delimiter, /*escapes=*/true);
    escaped.begin_line();
    if (line_outcome again; parse_row(escaped, row, again)) outcome = again;
    return !outcome.problem || escaped.position() > safe_end ? escaped.position() : input.position();
  }

  [[gnu::always_inline]] bool parse_row(scanner& input, double* row, line_outcome& outcome) const {
    const auto fail = [&](index_t column, std::string_view text = {}) {
      outcome.problem = {column, text};
      return false;
    };
    for (const index_t& target : targets_) {
      if (!input.in_record()) return fail(unused);
      if (target != unused && input.next_number(dialect_.decimal, row[target])) [[likely]]
        continue;
      if (target != unused && input.next_quoted_number(dialect_.decimal, row[target])) continue;
      const cell next = input.next_cell();
      if (target != unused && !parse_cell(next.text, row[target], outcome))
        return fail(&target - targets_.data(), next.text);
    }
    while (input.in_record())
      if (!input.next_cell().text.empty()) return fail(unused);
    return true;
  }

  bool parse_cell(std::string_view text, double& value, line_outcome& outcome) const {
    const std::optional<cell_value> read = read_number(text, dialect_.decimal);
    value = read ? read->value : std::numeric_limits<double>::quiet_NaN();
    if (!read) return allow_missing_ && classify(text) == cell_kind::missing;
    if (read->may_be_fraction) outcome.add(remark::thousands);
    if (read->accounting_sign) outcome.add(remark::accounting_sign);
    if (read->rounded_integer) outcome.add(remark::rounded_integer);
    return (layout_.mark_is_known || !read->may_be_fraction) && (allow_rounding_ || !read->rounded_integer);
  }

  const text_layout& layout_;
  text_dialect dialect_;
  std::vector<index_t> targets_;  // for each column of the file, its column of the matrix
  index_t width_;
  bool allow_missing_;
  bool allow_rounding_;
};

/// Covers the lines that begin in the first `size` bytes.
std::vector<chunk> cut_into_chunks(std::string_view text, index_t size, index_t cells_in_row, int threads) {
  std::vector<chunk> chunks;
  const char* const limit = text.data() + size;
  for (const char* start = text.data(); start < limit; start = chunks.back().end)
    chunks.push_back(
        {start, next_line(start + std::min(chunk_bytes, limit - 1 - start), text.data() + text.size())});

  parallel_for(threads, std::ssize(chunks), 1, [&](index_t index, index_t /*end*/) {
    chunk& part = chunks[index];
    part.lines = count_lines({part.start, part.end});
    // A row takes a byte for each cell, so that blank lines cannot reserve more than the file could fill.
    part.slots = std::min(part.lines, (part.end - part.start) / cells_in_row + 1);
  });
  for (std::size_t i = 1; i < chunks.size(); ++i)
    chunks[i].first_slot = chunks[i - 1].first_slot + chunks[i - 1].slots;
  return chunks;
}

/// Why a cell is no number, and what would help.
message explain_cell(std::string_view text, char decimal, index_t row) {
  const option_name columns = {"columns"};
  const option_name skip_lines = {"skip_lines"};
  if (const std::optional<cell_value> read = read_number(text, decimal))
    return read->rounded_integer
               ? "float64 cannot hold all digits of " + quote(text) + "; leave its column out with " +
                     columns + ", or round it with " + option_name{"type", "float64"}
               : quote(text) + " may be a fraction or hold a separator of thousands; give " +
                     option_name{"decimal", ","} + " or " + option_name{"decimal", "."};
  const cell_kind kind = classify(text);
  if (kind == cell_kind::missing)
    return formatted("the cell is {}; ", text.empty() ? "empty" : "missing (" + quote(text) + ")") +
           option_name{"drop_missing"} + " leaves such rows out" +
           (row == 0 ? ", and " + skip_lines + " a line that is no row" : "");
  if (kind == cell_kind::number)
    return formatted("{} is not a number with the decimal mark '{}'; use one mark, and name it with ",
                     quote(text), decimal) +
           option_name{"decimal"};
  if (kind == cell_kind::formatted)
    return formatted("{} is not a plain number; write it like -1234{}5, or choose other ", quote(text),
                     decimal) +
           columns;
  const std::string start = quote(text) + " is not a number; correct it, or ";
  if (text.starts_with('#')) return start + "begin a comment with '# '";
  if (row > 0) return start + "choose other " + columns;
  return start + "give " + option_name{"header", "true"} + " or " + skip_lines + " if the line is no row";
}

message explain_width(index_t cells, const column_choice& columns, char delimiter, index_t row) {
  const std::string cause =
      formatted("the row has {} cell{}, but the table has {} column{}",
                cells > most_cells ? formatted("over {}", most_cells) : std::to_string(cells),
                cells == 1 ? "" : "s", columns.count, columns.count == 1 ? "" : "s");
  const bool lacks_one = cells + 1 == columns.count && columns.names.empty();
  if (lacks_one && cells == 1 && delimiter == ',')
    return cause + "; if its commas mark decimals, give " + option_name{"decimal", ","};
  if (row > 0) return cause;
  return cause + "; if it is no row, give " + (lacks_one ? option_name{"header", "true"} + " or " : "") +
         option_name{"skip_lines"};
}

class range_parser {
 public:
  range_parser(input_stream& file, index_t start, const text_layout& layout, const column_choice& columns,
               const open_request& request)
      : file_(file),
        layout_(layout),
        columns_(columns),
        threads_(resolve_threads(request.options.threads)),
        row_bytes_(std::ssize(columns.used) * index_t{sizeof(double)}),
        parser_(layout, columns, request.options),
        parsed_{std::make_shared<spill_store>(request.space),
                request.options.drop_missing ? std::make_shared<dropped_rows>(request.space) : nullptr, start,
                start} {}

  parsed_rows parse_until(index_t end) && {
    if (parsed_.stop >= end) return std::move(parsed_);
    for (text_pieces piece(file_, parsed_.start, threads_);;) {
      const index_t size = std::min(piece.safe_end() - piece.text().data(), end - parsed_.stop);
      const char* const stop = parse_piece(piece, size);
      parsed_.stop = piece.offset_of(stop);
      if (piece.is_last() || parsed_.stop >= end) return std::move(parsed_);
      piece.advance(stop);
    }
  }

 private:
  /// Returns where the next piece must begin.
  const char* parse_piece(const text_pieces& piece, index_t size) {
    std::vector<chunk> chunks = cut_into_chunks(piece.text(), size, columns_.count, threads_);
    const char* stop = piece.text().data();
    if (chunks.empty()) return stop;
    char* const room = parsed_.values->room((chunks.back().first_slot + chunks.back().slots) * row_bytes_);
    auto* const values = reinterpret_cast<double*>(room);
    std::vector<chunk_result> results(chunks.size());
    // Long runs of chunks keep two threads from waiting on the same fresh huge page.
    parallel_for(threads_, std::ssize(chunks), std::ssize(chunks) / (index_t{8} * threads_),
                 [&](index_t begin, index_t end) {
                   for (index_t i = begin; i < end; ++i) results[i] = parser_.parse(piece, chunks[i], values);
                 });

    index_t rows = 0;
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      chunk& part = chunks[i];
      const bool cut_inside = std::exchange(part.start, stop) != stop;
      const chunk_result result = cut_inside ? parser_.parse(piece, part, values) : std::move(results[i]);
      if (rows != part.first_slot)  // lines that were no rows have left a gap
        std::memmove(room + rows * row_bytes_, room + part.first_slot * row_bytes_, result.rows * row_bytes_);
      rows += result.rows;
      stop = result.stop;
      note_remarks(result, part.start);
      lines_ += cut_inside || stop != part.end ? count_lines({part.start, stop}) : part.lines;
      note(result, piece);
      if (stop < part.end) break;
    }
    parsed_.values->commit(rows * row_bytes_);
    return stop;
  }

  /// `start` is the chunk's, and `lines_` ends there.
  void note_remarks(const chunk_result& result, const char* start) {
    for (std::size_t kind = 0; kind < remark_kinds; ++kind) {
      const auto [count, first] = result.remarks[kind];
      line_tally& all = parsed_.remarks[kind];
      if (all.count == 0 && count > 0) all.first_line = lines_ + count_lines({start, first}) + 1;
      all.count += count;
    }
    const bool only_blanks =
        result.rows == 0 && result.last_blanks == result.remarks[std::to_underlying(remark::empty_row)].first;
    parsed_.last_blanks = result.last_blanks + (only_blanks ? parsed_.last_blanks : 0);
    if (!parsed_.empty_rows) return;
    std::vector<index_t> places;
    for (const auto [rows_before, count] : result.empty_runs)
      for (index_t i = 0; i < count; ++i)
        places.push_back(parsed_.rows + rows_before + parsed_.empty_rows->count() + std::ssize(places));
    if (!places.empty()) parsed_.empty_rows->append(places);
  }

  [[noreturn]] void refuse(const fault& problem, std::string_view from_row) const {
    error_place place = in_file(file_.name());
    place.text += formatted(": line {}", lines_before(file_, parsed_.start) + lines_ + 1);
    // A later process does not know how many rows come before its own.
    if (parsed_.start == layout_.rows_start)
      place.fields.row = parsed_.rows + (parsed_.empty_rows ? parsed_.empty_rows->count() : 0);
    const index_t cells = std::ssize(next_row(from_row, layout_).cells);
    if (problem.column == unused || cells < columns_.count)
      throw file_error(place, explain_width(cells, columns_, layout_.dialect.delimiter, parsed_.rows));
    place.fields.column = problem.column;
    place.text += ", " + describe_column(columns_, problem.column);
    if (classify(problem.text) == cell_kind::missing) place.fields.code = errc::missing_value;
    throw file_error(place, explain_cell(problem.text, layout_.dialect.decimal, parsed_.rows));
  }

  void note(const chunk_result& result, const text_pieces& piece) {
    parsed_.rows += result.rows;
    if (result.problem) refuse(*result.problem, piece.text().substr(result.stop - piece.text().data()));
    if (result.rows == 0) return;
    parsed_.last_row = result.last_row;
    parsed_.last_line = lines_ + 1 - count_lines({&result.last_row.front(), result.stop});
  }

  input_stream& file_;
  const text_layout& layout_;
  const column_choice& columns_;
  int threads_;
  index_t row_bytes_;
  row_parser parser_;
  parsed_rows parsed_;
  index_t lines_ = 0;
};

}  // namespace

parsed_rows parse_rows(input_stream& file, index_t start, index_t end, const text_layout& layout,
                       const column_choice& columns, const open_request& request) {
  return range_parser(file, start, layout, columns, request).parse_until(end);
}

}  // namespace tessera::io
