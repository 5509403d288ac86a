#include "host/io/formats/text/lines.hpp"

#include <algorithm>
#include <memory>
#include <ranges>
#include <span>

#include "host/io/formats/text/scanner.hpp"

namespace tessera::io {
namespace {

std::vector<cell> cells_of(std::string_view text, const row_pattern& pattern) {
  return scanner::split(text, pattern.dialect.delimiter, pattern.dialect.escapes);
}

/// Empty cells after the last column do not count.
bool fills_columns(std::span<const cell> cells, const row_pattern& pattern) {
  return cells.size() >= pattern.kinds.size() &&
         std::ranges::all_of(cells.subspan(pattern.kinds.size()), &std::string_view::empty, &cell::text);
}

/// What a line has in the columns of numbers.
struct line_content {
  index_t numbers = 0;
  index_t markers = 0;  // such as NA, but not empty cells
  index_t words = 0;
};

line_content content_of(std::span<const cell> cells, const row_pattern& pattern) {
  line_content content;
  for (const auto& [c, column] : std::views::zip(cells, pattern.kinds)) {
    if (column != column_kind::numbers || c.text.empty()) continue;
    const cell_kind kind = classify(c.text);
    ++(kind == cell_kind::word      ? content.words
       : kind == cell_kind::missing ? content.markers
                                    : content.numbers);
  }
  return content;
}

/// A cell's first line may end in a comma, as in an address, so empty cells alone do not make `one` a row.
bool are_rows(std::string_view one, std::string_view other, const row_pattern& pattern) {
  const std::vector<cell> a = cells_of(one, pattern);
  const std::vector<cell> b = cells_of(other, pattern);
  if (pattern.kinds.empty())
    return a.size() == b.size() && std::ranges::any_of(std::views::zip(a, b), [](auto pair) {
             return is_number(std::get<0>(pair).text) && is_number(std::get<1>(pair).text);
           });
  const line_content content = content_of(a, pattern);
  return fills_columns(a, pattern) && fills_columns(b, pattern) && content.numbers + content.markers > 0 &&
         content.words + content_of(b, pattern).words == 0;
}

std::string_view without_line_ends(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

std::string_view last_line_of(std::string_view text) { return text.substr(text.find_last_of("\r\n") + 1); }

}  // namespace

std::string_view first_line_of(std::string_view text) {
  return {text.data(), next_line(text.data(), text.data() + text.size())};
}

bool begins_like_comment(std::string_view text, char delimiter) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::size_t after = text.find_first_not_of('#');
  return after > 0 && after < text.size() &&
         (text[after] == ' ' || (text[after] == '\t' && delimiter == ' '));
}

bool is_comment(std::string_view text, const row_pattern& pattern) {
  const std::vector<cell> cells = cells_of(text, pattern);
  if (is_spreadsheet_error(cells.front().text)) return false;
  if (!fills_columns(cells, pattern)) return true;
  const bool spaced = begins_like_comment(text, pattern.dialect.delimiter);
  if (spaced && pattern.kinds.front() == column_kind::numbers) return true;
  // A row with a bad cell is no comment either, so that it is refused.
  const line_content content = content_of(cells, pattern);
  return content.numbers == 0 && (content.words > 0 || (spaced && content.markers == 0));
}

bool has_stray_quotes(std::string_view text, const row_pattern& pattern) {
  scanner whole(text, pattern.dialect.delimiter, pattern.dialect.escapes);
  whole.begin_line();
  while (whole.in_record()) whole.next_cell();
  const std::string_view lines = without_line_ends({text.data(), whole.position()});
  const std::string_view first = first_line_of(lines);
  const std::string_view last = last_line_of(lines);
  if (are_rows(first, last, pattern)) return true;
  if (first.size() + last.size() >= lines.size()) return false;
  const std::string_view inner = without_line_ends({first.end(), last.begin()});
  return !inner.empty() &&
         (are_rows(first_line_of(inner), first, pattern) || are_rows(last_line_of(inner), last, pattern));
}

split_row next_row(std::string_view text, const row_pattern& pattern) {
  const std::string_view line = first_line_of(text);
  scanner input(text, pattern.dialect.delimiter, pattern.dialect.escapes);
  if (input.begin_line() == scanner::line::hash && is_comment(text, pattern))
    return {{}, std::to_address(line.end())};
  std::vector<cell> cells = input.remaining_cells();
  if (input.has_joined_lines() && has_stray_quotes(text, pattern))
    return {cells_of(line, pattern), std::to_address(line.end())};
  return {std::move(cells), input.position()};
}

}  // namespace tessera::io
