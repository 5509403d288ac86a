#include "host/io/formats/text/layout.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "host/io/formats/foreign.hpp"
#include "host/io/formats/text/header.hpp"
#include "host/io/formats/text/pieces.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

void check_stated(const input_stream& file, const read_options& options) {
  const auto refuse_if = [&](bool wrong, const char* option, const char* rule) {
    if (wrong)
      throw input_error(place_of({.code = errc::bad_option, .argument = option, .file = file.name()}), rule);
  };
  refuse_if(delimiters.find(options.delimiter.value_or(',')) == delimiters.npos, "delimiter",
            "the delimiter must be a tab, a space or one of , ; | : ^ ~");
  refuse_if(options.decimal.value_or('.') != '.' && options.decimal != ',', "decimal",
            "the decimal mark must be a point or a comma");
  refuse_if(options.skip_lines < 0, "skip_lines", "the lines to skip must not be negative");
}

/// The file after its byte-order mark, the lines to skip, and Excel's "sep=;", which sets the delimiter.
std::string_view table_text(std::string_view text, read_options& options) {
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark))
    text.remove_prefix(mark.size());
  for (index_t line = 0; line < options.skip_lines && !text.empty(); ++line) drop_line(text);
  if (text.starts_with("sep=") && text.size() > 5 && is_line_end(text[5])) {
    options.delimiter = options.delimiter.value_or(text[4]);
    drop_line(text);
  }
  return text;
}

/// Returns as much of the file's start as the sample needs, up to the length of two records.
std::string_view head_with_sample(input_stream& file, read_options options) {
  for (index_t size = 1 << 18;; size *= 2) {
    const std::string_view bytes = file.head(size);
    const std::string_view text = table_text(bytes, options);
    refuse_foreign_text(file, bytes, text);
    if (std::ssize(bytes) < size || holds_sample(text)) return bytes;
    if (size < 2 * longest_record) continue;
    const std::string_view lines = bytes.substr(0, bytes.substr(0, size - 1).find_last_of("\r\n") + 1);
    if (std::ssize(lines) < longest_record) refuse_long_record(file, std::ssize(lines));
    return lines;
  }
}

/// Columns at the end with neither a name nor a value do not count.
void trim_trailing_separators(text_sample& sample) {
  index_t needed = 1;
  for (const record& row : sample.records)
    for (index_t column = needed; column < std::min(sample.width, std::ssize(row.cells)); ++column)
      if (!row.cells[column].text.empty()) needed = column + 1;
  sample.width = needed;
  for (record& row : sample.records)
    while (std::ssize(row.cells) > needed && row.cells.back().text.empty()) row.cells.pop_back();
}

/// A column holds numbers unless words are the clear majority, so that a stray word cannot hide a column.
std::vector<column_kind> judge_columns(std::span<const record> rows, index_t width) {
  struct tally {
    index_t words = 0;
    index_t numbers = 0;
    index_t nans = 0;  // which may as well stand for missing text
  };
  std::vector<tally> tallies(width);
  const auto fits = [&](const record& row) { return std::ssize(row.cells) == width && row.has_number(); };
  const bool only_hashes =
      std::ranges::none_of(rows, [&](auto& row) { return !row.like_comment && fits(row); });
  for (const record& row : rows) {
    if (!fits(row) || (row.like_comment && !only_hashes)) continue;
    for (auto seen = tallies.begin(); const cell& c : row.cells) {
      if (is_plain_number(c.text, '.') || is_plain_number(c.text, ','))
        ++seen->numbers;
      else if (const auto value = parse_number(c.text))
        ++(std::isnan(*value) ? seen->nans : seen->numbers);
      else if (const cell_kind kind = classify(c.text); kind != cell_kind::missing)
        ++(kind == cell_kind::word ? seen->words : seen->numbers);
      ++seen;
    }
  }
  std::vector<column_kind> kinds(width);
  std::ranges::transform(tallies, kinds.begin(), [](const tally& seen) {
    if (seen.words > 2 * seen.numbers) return column_kind::text;
    return seen.numbers + seen.nans > 0 ? column_kind::numbers : column_kind::empty;
  });
  return kinds;
}

/// A column may fill only after the sample, and then its first value decides.
void judge_empty_columns(input_stream& file, text_layout& layout, const open_request& request) {
  std::vector<column_kind>& kinds = layout.kinds;
  index_t undecided = std::ranges::count(kinds, column_kind::empty);
  if (undecided == 0) return;
  file.spool(request.space);  // the rows are read once more
  for (text_pieces pieces(file, layout.rows_start, 1); undecided > 0 && !pieces.text().empty();) {
    std::string_view rest = pieces.text();
    while (undecided > 0 && !rest.empty()) {
      const auto [cells, end] = next_row(rest, layout);
      if (end > pieces.safe_end()) break;
      rest.remove_prefix(end - rest.data());
      for (std::size_t column = 0; column < std::min(cells.size(), kinds.size()); ++column) {
        if (kinds[column] != column_kind::empty) continue;
        const cell_kind kind = classify(cells[column].text);
        if (kind == cell_kind::missing) continue;
        kinds[column] = kind == cell_kind::word ? column_kind::text : column_kind::numbers;
        --undecided;
      }
    }
    pieces.advance(rest.data());
  }
}

text_layout layout_of_sample(const text_head& file, std::string_view text, const read_options& options,
                             note_list& notes) {
  text_sample sample = sample_text(text, options);
  if (sample.width > most_cells)
    file.stream.refuse(formatted("a text has at most {} columns, and this has more", most_cells));
  text_layout layout = {{sample.dialect}};
  std::vector<record>& records = sample.records;
  if (sample.width > 0) {
    trim_trailing_separators(sample);
    layout.kinds = judge_columns(records, sample.width);
    std::erase_if(records,
                  [&](const record& row) { return row.after_hash && is_comment(row.text(), layout); });
  }
  if (sample.width == 0 || records.empty()) {
    if (std::ssize(file.bytes) >= longest_record)
      file.stream.refuse(formatted("there is no row of numbers in the first {} bytes", file.bytes.size()));
    throw file_error(in_file(file.stream.name(), errc::no_rows), "there are 0 rows of numbers");
  }

  const table_top top = find_top(file, text, records, layout, options, notes);
  const auto rows = std::ranges::lower_bound(records, top.rows_start, {}, &record::start);
  // A year in the header does not make its column one of numbers.
  if (rows != records.end() && std::any_of(records.begin(), rows, std::mem_fn(&record::has_number)))
    layout.kinds = judge_columns({rows, records.end()}, sample.width);
  if (!top.names.empty() && top.names.front().empty() && sample.width > 1)
    layout.kinds.front() = column_kind::row_names;
  if (top.names.empty() && sample.width == 2 && sample.dialect.delimiter == ',' && !options.header &&
      !options.delimiter && !options.decimal && !options.like)
    doubt_commas(file, {rows, records.end()}, rows != records.begin(), notes);

  records.erase(records.begin(), rows);
  layout.dialect.header_line = top.header_line;
  layout.dialect.skipped_lines = options.skip_lines;
  layout.names = top.names;
  layout.rows_start = top.rows_start - file.bytes.data();
  layout.head = file.bytes;
  layout.first_rows = std::move(records);
  return layout;
}

}  // namespace

text_layout infer_layout(input_stream& file, const open_request& request, note_list& notes) {
  refuse_binary(file);
  read_options stated = request.options;
  check_stated(file, stated);
  const std::string_view bytes = head_with_sample(file, stated);
  const std::string_view text = table_text(bytes, stated);
  text_layout layout = layout_of_sample({file, bytes}, text, stated, notes);
  judge_empty_columns(file, layout, request);
  return layout;
}

}  // namespace tessera::io
