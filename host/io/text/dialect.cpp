#include "host/io/text/dialect.hpp"

#include <map>

#include "host/io/columns.hpp"
#include "host/io/text/scanner.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

// Enough to judge a column, and little beside the time that a large file takes.
constexpr std::size_t most_records = 1000;
constexpr std::size_t fewest_records = 24;
constexpr std::ptrdiff_t enough_bytes = 1 << 16;
// Very wide records take the place of many.
constexpr index_t enough_cells = 3 * most_cells;

std::vector<record> first_records(std::string_view text, const text_dialect& dialect) {
  std::vector<record> records;
  scanner input(text, dialect.delimiter, dialect.escapes);
  index_t held_cells = 0;
  while (!input.finished() && records.size() < most_records && held_cells < enough_cells &&
         (records.size() < fewest_records || input.position() - text.data() < enough_bytes)) {
    const char* start = input.position();
    if (input.begin_line() != scanner::line::record) continue;
    std::vector<cell> cells = input.remaining_cells(records.empty() ? 0 : records.back().cells.size());
    held_cells += std::ssize(cells);
    records.push_back({start, input.position(), std::move(cells)});
  }
  return records;
}

/// How much of a record its delimiter explains, by the bytes that it turns into numbers.
index_t score(const record& row, char delimiter, std::optional<char> decimal) {
  // Alone on its line, "1,5" is two numbers unless the user says otherwise.
  const bool comma_allowed = decimal ? decimal == ',' : row.cells.size() > 1;
  index_t bytes = 0;
  bool has_words = false;
  bool splits_quotes = false;
  for (const cell& c : row.cells) {
    const bool counts =
        is_number(c.text, '.') || ((comma_allowed || (c.quoted && !decimal)) && is_number(c.text, ','));
    bytes += counts ? std::ssize(c.text) : 0;
    has_words |= !counts;
    splits_quotes |= !c.quoted && c.text.starts_with('"');
  }
  if (splits_quotes) return bytes;
  // Spaces also occur within text, as in "Room 101", so there they count for half.
  return delimiter == ' ' && has_words ? 8 * bytes : 16 * bytes;
}

struct trial {
  text_sample sample;
  index_t score = 0;  // of the records of the commonest width
};

trial try_dialect(std::string_view text, const text_dialect& dialect, std::optional<char> decimal) {
  text_sample sample = {.dialect = dialect, .records = first_records(text, dialect)};
  std::map<index_t, index_t> records_by_width;
  std::map<index_t, index_t> score_by_width;
  for (const record& row : sample.records) {
    const index_t width = std::ssize(row.cells);
    const index_t explained = score(row, dialect.delimiter, decimal);
    if (explained == 0) continue;
    score_by_width[width] += explained;
    ++records_by_width[width];
    if (records_by_width[width] > records_by_width[sample.width]) sample.width = width;
  }
  const index_t total = score_by_width[sample.width];
  return {std::move(sample), total};
}

/// Backslashes escape if that explains more, or as much with fewer records.
trial try_delimiter(std::string_view text, char delimiter, std::optional<char> decimal) {
  trial plain = try_dialect(text, {.delimiter = delimiter}, decimal);
  const std::vector<record>& records = plain.sample.records;
  if (records.empty() || std::find(text.data(), records.back().end, '\\') == records.back().end) return plain;
  trial escaped = try_dialect(text, {.delimiter = delimiter, .escapes = true}, decimal);
  const bool better =
      std::pair(escaped.score, records.size()) > std::pair(plain.score, escaped.sample.records.size());
  return std::move(better ? escaped : plain);
}

text_sample split_best(std::string_view text, const read_options& options) {
  if (options.delimiter) return try_delimiter(text, *options.delimiter, options.decimal).sample;
  trial best;
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    if (delimiter == options.decimal || (delimiter != ' ' && !text.contains(delimiter))) continue;
    trial next = try_delimiter(text, delimiter, options.decimal);
    if ((next.sample.width > 1 || delimiter == ' ') && next.score > best.score) best = std::move(next);
  }
  return std::move(best.sample);
}

/// The cells that are numbers with one decimal mark and not with the other.
struct evidence {
  index_t certain = 0;
  const cell* doubtful = nullptr;  // the first that may hold a separator of thousands
};

/// Stops counting above `enough`.
evidence evidence_for(char mark, const text_sample& sample, index_t enough) {
  evidence found;
  for (const record& row : sample.records)
    for (const cell& c : row.cells) {
      if (found.certain > enough) return found;
      if (!c.text.contains(mark) || !is_number(c.text, mark)) continue;
      if (!may_be_thousands(c.text))
        ++found.certain;
      else if (found.doubtful == nullptr)
        found.doubtful = &c;
    }
  return found;
}

char infer_decimal(const text_head& file, const text_sample& sample, std::vector<std::string>& notes) {
  const evidence comma = evidence_for(',', sample, std::numeric_limits<index_t>::max());
  const evidence point = evidence_for('.', sample, comma.certain);
  if (point.certain + comma.certain > 0) return comma.certain > point.certain ? ',' : '.';

  const auto doubt = [&](const cell& c) {
    return formatted("line {}: {} may be a fraction or hold a separator of thousands",
                     line_of(c.text, file.bytes), quote(c.text));
  };
  if (comma.doubtful != nullptr)
    file.stream.refuse(doubt(*comma.doubtful) + "; give --decimal , or remove the separators");
  if (point.doubtful != nullptr && sample.dialect.delimiter == ';')
    notes.push_back(doubt(*point.doubtful) + "; it is read as a fraction");
  return '.';
}

}  // namespace

bool holds_sample(std::string_view text) {
  if (std::ssize(text) < 2 * longest_quote && std::ranges::count(text, '"') % 2 != 0) return false;
  const std::vector<record> records = first_records(text, {});
  return records.size() >= fewest_records && 2 * (records.back().end - text.data()) < std::ssize(text);
}

text_sample sample_text(const text_head& file, std::string_view text, const read_options& options,
                        std::vector<std::string>& notes) {
  text_sample sample = split_best(text, options);
  sample.dialect.decimal = options.decimal ? *options.decimal : infer_decimal(file, sample, notes);
  return sample;
}

}  // namespace tessera::io
