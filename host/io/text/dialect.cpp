#include "host/io/text/dialect.hpp"

#include <map>

#include <fmt/core.h>

#include "host/io/columns.hpp"
#include "host/io/text/scanner.hpp"

namespace tessera::io {
namespace {

// Enough to judge a column, and little beside the time that a large file takes.
constexpr std::size_t most_records = 1000;
constexpr std::size_t fewest_records = 24;
constexpr std::ptrdiff_t enough_bytes = 1 << 16;

/// A delimiter, and how many bytes it turns into numbers in records of one width.
struct trial {
  text_sample sample;
  index_t number_bytes = 0;
};

trial try_delimiter(std::string_view text, char delimiter, std::optional<char> decimal) {
  trial result = {.sample = {.dialect = {.delimiter = delimiter}}};
  auto& records = result.sample.records;
  scanner input(text, delimiter);
  while (!input.finished() && records.size() < most_records &&
         (records.size() < fewest_records || input.position() - text.data() < enough_bytes)) {
    const char* start = input.position();
    if (input.begin_line() != scanner::line::record) continue;
    std::vector<cell> cells = input.remaining_cells();
    records.push_back({start, input.position(), std::move(cells)});
  }

  struct tally {
    index_t records = 0;
    index_t bytes = 0;
  };
  std::map<index_t, tally> by_width;
  for (const record& row : records) {
    // Alone on its line, "1,5" is two numbers unless the user says otherwise.
    const bool comma_allowed = decimal ? decimal == ',' : row.cells.size() > 1;
    index_t bytes = 0;
    for (const cell& c : row.cells)
      if (parse_number(c.text, '.') || (comma_allowed && parse_number(c.text, ',')))
        bytes += std::ssize(c.text);
    if (bytes == 0) continue;
    tally& same = by_width[std::ssize(row.cells)];
    same = {same.records + 1, same.bytes + bytes};
    if (same.records > by_width[result.sample.width].records) result.sample.width = std::ssize(row.cells);
  }
  result.number_bytes = by_width[result.sample.width].bytes;
  return result;
}

/// The delimiter that explains the most. Spaces also occur within text, so they must explain twice as much.
text_sample split_best(std::string_view text, const read_options& options) {
  if (options.delimiter) return try_delimiter(text, *options.delimiter, options.decimal).sample;
  trial best;
  for (const char delimiter : {'\t', ';', '|', ','}) {
    if (delimiter == options.decimal) continue;
    trial next = try_delimiter(text, delimiter, options.decimal);
    if (next.sample.width > 1 && next.number_bytes > best.number_bytes) best = std::move(next);
  }
  trial spaces = try_delimiter(text, ' ', options.decimal);
  return std::move(spaces.number_bytes > 2 * best.number_bytes ? spaces.sample : best.sample);
}

/// The cells that are numbers with one decimal mark and not with the other.
struct evidence {
  index_t certain = 0;
  const cell* doubtful = nullptr;  // the first that may hold a separator of thousands
};

evidence evidence_for(char mark, const text_sample& sample) {
  evidence found;
  for (const record& row : sample.records)
    for (const cell& c : row.cells) {
      if (c.text.find(mark) == std::string_view::npos || !parse_number(c.text, mark)) continue;
      if (!may_be_thousands(c.text))
        ++found.certain;
      else if (found.doubtful == nullptr)
        found.doubtful = &c;
    }
  return found;
}

char infer_decimal(const input_file& file, const text_sample& sample, std::vector<std::string>& notes) {
  const evidence point = evidence_for('.', sample);
  const evidence comma = evidence_for(',', sample);
  if (point.certain + comma.certain > 0) return comma.certain > point.certain ? ',' : '.';

  const auto doubt = [&](const cell& c) {
    return fmt::format("line {}: {} may be a fraction or hold a separator of thousands",
                       line_of(c.text.data(), file.bytes()), quote(c.text));
  };
  if (comma.doubtful != nullptr)
    file.refuse(doubt(*comma.doubtful) + "; give --decimal , or remove the separators");
  if (point.doubtful != nullptr && sample.dialect.delimiter == ';')
    notes.push_back(doubt(*point.doubtful) + "; it is read as a fraction");
  return '.';
}

}  // namespace

text_sample sample_text(const input_file& file, std::string_view text, const read_options& options,
                        std::vector<std::string>& notes) {
  text_sample sample = split_best(text, options);
  sample.dialect.decimal = options.decimal ? *options.decimal : infer_decimal(file, sample, notes);
  return sample;
}

}  // namespace tessera::io
