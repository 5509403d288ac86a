#include "host/io/formats/text/header.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

index_t filled_cells(const record& row) {
  return std::ranges::count_if(row.cells, [](const cell& c) { return !c.text.empty(); });
}

/// Of two lines of words, the upper has the names and the lower the units, unless a gap makes it a title.
bool is_better_header(const record& lower, const record& upper) {
  const bool after_gap = lower.start != (&lower)[-1].end;
  return filled_cells(lower) + (after_gap ? 1 : 0) > filled_cells(upper);
}

/// "m2" and "1/s" can, but "1.5x" and "ca. 12" are mistyped numbers.
bool can_be_unit(std::string_view text) {
  const auto digit = std::ranges::find_if(text, is_digit);
  if (digit == text.end() || text.contains('/')) return true;
  return digit != text.begin() && std::ranges::count_if(text, is_digit) == 1 && !text.contains(' ') &&
         std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
}

struct top_finder {
  const text_head& file;
  std::string_view text;
  std::span<const record> records;
  const row_pattern& pattern;
  const read_options& options;
  note_list& notes;
  std::span<const column_kind> kinds = pattern.kinds;
  index_t width = std::ssize(kinds);
  char delimiter = pattern.dialect.delimiter;
  const column_choice* like = options.like ? &*options.like : nullptr;

  table_top find() const {
    const record* header = options.header == false ? nullptr : find_known_header();
    if (header == nullptr && options.header != false) header = find_header_of_words();
    const record& top = header != nullptr ? *header : first_after_titles();
    if (&top != &records.front()) notes.add(formatted("the text above line {} is skipped", line(top)));
    if (header != nullptr || is_header_of_numbers(top)) return under_header(top);

    if (const index_t skipped = skipped_before(); line(top) <= skipped)
      notes.add(formatted("line {} is read as a row, but the model's input had ", line(top)) +
                option_name{"skip_lines", std::to_string(skipped)});
    const char* const start = &top == &records.front() ? first_missing_row_above(top) : top.start;
    table_top found = options.header || start != top.start ? table_top{} : names_in_comment(top);
    found.rows_start = start;
    return found;
  }

 private:
  index_t line(const record& row) const { return file.line(row.start); }
  bool has_full_width(const record& row) const { return std::ssize(row.cells) == width; }
  bool is_row(const record& row) const { return has_full_width(row) && mostly(cell_kind::number, row); }
  std::span<const record> from(const record& first) const { return records.subspan(&first - records.data()); }

  /// The lines that were skipped in the file that this one is like.
  index_t skipped_before() const {
    return like != nullptr && like->dialect && options.skip_lines == 0 ? like->dialect->skipped_lines : 0;
  }

  /// Whether most columns of numbers hold a cell of `kind`. A short record lacks its first cells.
  bool mostly(cell_kind kind, const record& row) const {
    const index_t lacking = width - std::ssize(row.cells);
    const bool over_row_names = kind == cell_kind::word && lacking == 0 && row.cells.front().text.empty();
    index_t balance = 0;
    for (index_t column = over_row_names ? 1 : lacking; column < width; ++column)
      if (kinds[column] == column_kind::numbers)
        balance += classify(row.cells[column - lacking].text) == kind ? 1 : -1;
    return balance > 0;
  }

  /// The line that has the names of the columns which another file gave, be they words or numbers.
  const record* find_known_header() const {
    if (like == nullptr || like->names.empty()) return nullptr;
    for (const record& row : records) {
      std::set<std::string> names;
      for (const cell& c : row.cells)
        if (!c.text.empty()) names.insert(c.unescaped());
      const auto is_named = [&](index_t column) { return names.contains(like->names.at(column)); };
      if (std::ranges::all_of(like->used, is_named) &&
          (has_full_width(row) || lacks_only_row_name(row, like->count == width)))
        return &row;
      if (is_row(row) && line(row) > skipped_before()) break;
    }
    return nullptr;
  }

  /// The fullest line of words above the first row.
  const record* find_header_of_words() const {
    const record* best = nullptr;
    for (const record& row : records) {
      if (row.after_hash) continue;
      if (is_row(row)) break;
      if ((has_full_width(row) || lacks_only_row_name(row, options.header == true)) &&
          mostly(cell_kind::word, row) &&
          (!row.has_number() || judge_first_line(from(row)) == first_line::header) &&
          (best == nullptr || is_better_header(row, *best)))
        best = &row;
    }
    return best;
  }

  bool is_header_of_numbers(const record& first) const {
    if (options.header) return *options.header && (has_full_width(first) || lacks_only_row_name(first, true));
    if (!has_full_width(first)) return false;
    first_line verdict = judge_first_line(from(first));
    if (verdict == first_line::row) return false;
    if (like != nullptr && like->dialect && like->names.empty() && like->count == width)
      verdict = first_line::likely_row;  // the file that this one is like had no header
    if (verdict == first_line::ambiguous)
      file.stream.refuse(
          formatted("line {}: its numbers may name the columns or be a row; give ", line(first)) +
          option_name{"header", "true"} + " or " + option_name{"header", "false"});
    notes.add(verdict == first_line::header
                  ? formatted("line {} is read as a header; give ", line(first)) +
                        option_name{"header", "false"} + " if it is a row"
                  : formatted("line {} is read as a row; give ", line(first)) +
                        option_name{"header", "true"} + " if its numbers name the columns");
    return verdict == first_line::header;
  }

  /// R's write.table gives its row names no header cell. They are words, quoted numbers, or 1, 2, 3.
  bool lacks_only_row_name(const record& header, bool certain) const {
    const std::span rows = from(header).subspan(1);
    if (std::ssize(header.cells) != width - 1 || filled_cells(header) != width - 1 || rows.empty() ||
        !has_full_width(rows.front()))
      return false;
    if (certain || kinds[0] == column_kind::text) return true;
    const std::vector<cell>& first = rows.front().cells;
    if (first.front().quoted)
      return std::ranges::all_of(first.front().text, is_digit) &&
             !std::ranges::all_of(first | std::views::drop(1),
                                  [](const cell& c) { return c.quoted && is_number(c.text); });
    if (width == 2 && delimiter == ',') return false;  // these may be decimal commas
    index_t count = 0;
    return std::ranges::all_of(
        rows, [&](const record& row) { return row.cells[0].text == std::to_string(++count); });
  }

  bool is_title(const record& row) const {
    const std::string_view first = row.cells.front().text;
    const bool has_letter =
        std::ranges::any_of(first, [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; });
    if (classify(first) != cell_kind::word || !has_letter || row.after_hash) return false;
    if (has_full_width(row) && kinds[0] != column_kind::numbers) return false;
    return delimiter == ' ' ? !row.has_number() : filled_cells(row) == 1;
  }

  const record& first_after_titles() const {
    return *std::find_if_not(records.begin(), records.end() - 1, [&](auto& row) { return is_title(row); });
  }

  /// A line of units has words where the numbers belong. If it has one word for all beside a row's name, that
  /// word marks missing values.
  bool holds_units(const record& row) const {
    if (!has_full_width(row) || row.has_number() || row.after_hash) return false;
    std::set<std::string_view> units;
    bool has_name = false;
    for (const auto& [c, kind] : std::views::zip(row.cells, kinds)) {
      if (classify(c.text) == cell_kind::missing) continue;
      if (kind != column_kind::numbers)
        has_name |= !c.text.starts_with('(') && !c.text.starts_with('[');
      else if (!can_be_unit(c.text))
        return false;
      else
        units.insert(c.text);
    }
    return units.size() > (has_name ? 1U : 0U);
  }

  table_top with_names(const record& header) const {
    table_top found = {header.end, std::vector<std::string>(width - header.cells.size()), line(header)};
    for (const cell& c : header.cells) found.names.push_back(c.unescaped());
    return found;
  }

  table_top under_header(const record& header) const {
    table_top found = with_names(header);
    if (const std::span below = from(header).subspan(1); below.size() > 1 && holds_units(below.front())) {
      notes.add(formatted("line {} is skipped, as it holds units", line(below.front())));
      found.rows_start = below.front().end;
    }
    return found;
  }

  /// NumPy's savetxt writes its header as a comment.
  table_top names_in_comment(const record& first) const {
    const std::string_view above = text.substr(0, first.start - text.data());
    const std::size_t line_start = above.find_last_of("\r\n", above.find_last_not_of("\r\n")) + 1;
    if (!above.substr(line_start).starts_with('#')) return {};
    const record comment = {.start = &above[line_start],
                            .end = first.start,
                            .cells = scanner::split(above.substr(line_start + 1), delimiter)};
    return has_full_width(comment) && !comment.has_number() ? with_names(comment) : table_top{};
  }

  /// The sample has no record for a row of bare separators, nor for "#7,NA".
  const char* first_missing_row_above(const record& first) const {
    for (std::string_view above(text.data(), first.start); !above.empty(); drop_line(above))
      if (const scanner::line kind = scanner(above, delimiter).begin_line();
          kind == scanner::line::separators || (kind == scanner::line::hash && !is_comment(above, pattern)))
        return above.data();
    return first.start;
  }
};

}  // namespace

table_top find_top(const text_head& file, std::string_view text, std::span<const record> records,
                   const row_pattern& pattern, const read_options& options, note_list& notes) {
  return top_finder{file, text, records, pattern, options, notes}.find();
}

}  // namespace tessera::io
