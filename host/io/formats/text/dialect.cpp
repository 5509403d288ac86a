#include "host/io/formats/text/dialect.hpp"

#include <map>

#include "host/io/formats/text/lines.hpp"

namespace tessera::io {
namespace {

// So many records are enough to judge a column, and take little time beside a large file.
constexpr index_t most_records = 1000;
constexpr index_t fewest_records = 24;
constexpr std::ptrdiff_t enough_bytes = 1 << 16;
// Very wide records take the place of many.
constexpr index_t enough_cells = 3 * most_cells;

/// Of the lines that begin with '#', it keeps those that might be rows.
std::vector<record> first_records(std::string_view text, const text_dialect& dialect) {
  std::vector<record> records;
  const char* const end = text.data() + text.size();
  index_t held_cells = 0;
  index_t counted = 0;  // any number of comments may come before the rows
  for (const char* at = text.data(); at != end && counted < most_records && held_cells < enough_cells &&
                                     (counted < fewest_records || at - text.data() < enough_bytes);) {
    const std::string_view rest(at, end);
    scanner input(rest, dialect.delimiter, dialect.escapes);
    const scanner::line kind = input.begin_line();
    record row = {
        .start = at,
        .cells = input.remaining_cells(records.empty() ? 0 : records.back().cells.size()),
        .after_hash = kind == scanner::line::hash,
        .like_comment = kind == scanner::line::hash && begins_like_comment(rest, dialect.delimiter)};
    at = input.position();
    if (input.has_joined_lines() && (row.like_comment || has_stray_quotes(rest, {dialect}))) {
      at = next_line(row.start, end);
      row.cells = scanner::split({row.start, at}, dialect.delimiter, dialect.escapes);
    }
    row.end = at;
    if (row.cells.empty() || (row.like_comment && std::ssize(records) - counted >= most_records)) continue;
    if (row.after_hash && !is_spreadsheet_error(row.cells.front().text) && !row.has_number()) continue;
    held_cells += std::ssize(row.cells);
    counted += row.like_comment ? 0 : 1;
    records.push_back(std::move(row));
  }
  return records;
}

/// How much of a record its delimiter explains, by the bytes that it turns into numbers.
index_t score(const record& row, char delimiter, std::optional<char> decimal) {
  const auto counts = [&](const cell& c) {
    // "1 234,5" and "Room 101,200.5" are two cells each, and so is "1,5" alone on its line.
    if (delimiter == ',' && !c.quoted && c.text.contains(' ')) return false;
    if (!c.text.contains(',')) return is_number(c.text);
    if (c.quoted || delimiter != ' ') return is_number(c.text);
    if (row.cells.size() == 1) return decimal == ',' && is_number(c.text, ',');
    return (decimal != '.' && is_number(c.text, ',')) ||
           (is_number(row.cells.front().text) && is_number(c.text, '.'));
  };
  index_t bytes = 0;
  bool has_words = false;
  bool splits_quotes = false;
  for (const cell& c : row.cells) {
    const bool is_explained = is_plain_number(c.text, '.') || counts(c);
    bytes += is_explained ? std::ssize(c.text) : 0;
    has_words |= !is_explained;
    splits_quotes |= !c.quoted && c.text.starts_with('"');
  }
  if (row.like_comment) return delimiter != ' ' && bytes > 0 ? 1 : 0;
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
  std::map<index_t, index_t> votes_by_width;
  std::map<index_t, index_t> score_by_width;
  for (const record& row : sample.records) {
    const index_t width = std::ssize(row.cells);
    const index_t explained = score(row, dialect.delimiter, decimal);
    if (explained == 0) continue;
    score_by_width[width] += explained;
    votes_by_width[width] += row.like_comment ? 1 : (row.after_hash ? 2 : 3) * most_records;
    if (votes_by_width[width] > votes_by_width[sample.width]) sample.width = width;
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

}  // namespace

bool holds_sample(std::string_view text) {
  if (std::ssize(text) < 2 * longest_quote && std::ranges::count(text, '"') % 2 != 0) return false;
  const std::vector<record> records = first_records(text, {});
  return std::ranges::count(records, false, &record::like_comment) >= fewest_records &&
         2 * (records.back().end - text.data()) < std::ssize(text);
}

text_sample sample_text(std::string_view text, const read_options& options) {
  if (options.delimiter) return try_delimiter(text, *options.delimiter, options.decimal).sample;
  std::string candidates = "\t;|, ";
  std::optional<char> decimal = options.decimal;
  if (options.like && options.like->dialect) {
    const text_dialect& known = *options.like->dialect;
    if (delimiters.contains(known.delimiter) && !candidates.contains(known.delimiter))
      candidates += known.delimiter;
    if (!decimal && options.like->count == 1 && known.decimal == ',') decimal = ',';
  }
  trial best;
  for (const char delimiter : candidates) {
    if (delimiter == decimal || (delimiter != ' ' && !text.contains(delimiter))) continue;
    trial next = try_delimiter(text, delimiter, decimal);
    if ((next.sample.width > 1 || delimiter == ' ') && next.score > best.score) best = std::move(next);
  }
  return std::move(best.sample);
}

}  // namespace tessera::io
