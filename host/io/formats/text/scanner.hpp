// Splits text into records and cells.
#pragma once
#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>
#include <vector>

#include <tessera/element.hpp>

#include "host/io/formats/text/cell.hpp"
#include "host/io/formats/text/quick_number.hpp"

namespace tessera::io {

/// A quote that is not closed within so many bytes is part of a cell's text.
inline constexpr index_t longest_quote = 1 << 20;

/// These bound the memory that one record takes, whatever a small gzip file inflates to.
inline constexpr index_t longest_record = 32 << 20;
inline constexpr index_t most_cells = 1 << 20;

/// These delimiters can be asked for.
inline constexpr std::string_view delimiters = ",;|:^~ \t";

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// The start of the line after the one that holds `at`.
inline const char* next_line(const char* at, const char* end) {
  at = std::find_if(at, end, is_line_end);
  // Windows makes this of a CRLF that is written in text mode, and it is no empty row.
  if (std::string_view(at, end).starts_with("\r\r\n")) return at + 3;
  return at == end ? end : at + (at[0] == '\r' && at + 1 != end && at[1] == '\n' ? 2 : 1);
}

inline void drop_line(std::string_view& text) {
  const char* start = text.data();
  text.remove_prefix(next_line(start, start + text.size()) - start);
}

/// A last line counts even if nothing ends it.
inline index_t count_lines(std::string_view text) {
  if (text.empty()) return 0;
  index_t lines = 1;
  // Blocks this short fit a byte-wide counter, which lets the loop use whole vectors.
  constexpr std::size_t block = 240;
  for (std::size_t first = 0; first + 1 < text.size(); first += block) {
    const char* bytes = text.data() + first;
    std::uint8_t ends = 0;
    for (std::size_t i = 0, size = std::min(block, text.size() - 1 - first); i < size; ++i)
      ends += (bytes[i] == '\n') | ((bytes[i] == '\r') & (bytes[i + 1] != '\n'));
    lines += ends;
  }
  return lines;
}

/// The line of `text`, from 1, on which `part` of it begins.
inline index_t line_of(std::string_view part, std::string_view text) {
  return count_lines(text.substr(0, part.data() - text.data() + 1));
}

class scanner {
 public:
  /// A line that begins with a `hash` may be a record or a comment. So may Markdown's code fence.
  enum class line { record, hash, blank, separators };

  /// `text` begins with a record. A delimiter of ' ' is any run of spaces and tabs.
  /// With `escapes`, the byte after a backslash is plain text, and so is a lone carriage return within a
  /// cell.
  scanner(std::string_view text, char delimiter, bool escapes = false)
      : at_(text.data()), end_(text.data() + text.size()), delimiter_(delimiter), escapes_(escapes) {}

  const char* position() const { return at_; }
  bool in_record() const { return in_record_; }
  /// Whether a quoted cell has held a line end.
  bool has_joined_lines() const { return has_joined_lines_; }

  /// Enters the next line, or passes over it if it is empty.
  line begin_line() {
    const line kind = is_digit(*at_) || *at_ == '-' ? line::record : inspect_line();
    in_record_ = kind == line::record || kind == line::hash;
    if (!in_record_) at_ = next_line(at_, end_);
    return kind;
  }

  /// Takes the next cell if it is a plain number, which is much faster than `next_cell`.
  [[gnu::always_inline]] bool next_number(char decimal, double& value) {
    const char* start = at_ != end_ && *at_ == ' ' ? skip_blanks(at_) : at_;
    // Where the comma both separates and marks decimals, only the quotes tell where a number ends.
    if (end_ - start < quick_number_reach || decimal == delimiter_) return false;
    const char* stop = quick_number(start, decimal, value);
    return stop != nullptr && end_cell(stop);
  }

  /// This is `next_number` for a number in quotes.
  bool next_quoted_number(char decimal, double& value) {
    if (end_ - at_ <= quick_number_reach || *at_ != '"') return false;
    const char* stop = quick_number(at_ + 1, decimal, value);
    return stop != nullptr && *stop == '"' && end_cell(stop + 1);
  }

  cell next_cell() {
    const char* start = skip_blanks(at_);
    if (start != end_ && *start == '"')
      if (const auto [closing, joins] = closing_quote(start); closing != end_ && end_cell(closing + 1)) {
        has_joined_lines_ |= joins;
        return {trim(start + 1, closing), true};
      }
    // Quotes that do not enclose a whole cell are part of its text.
    const auto ends_cell = [this](char c) {
      return c == delimiter_ || is_line_end(c) || (c == '\t' && delimiter_ == ' ');
    };
    const char* stop = find_unescaped(start, end_, ends_cell);
    while (escapes_ && end_ - stop > 1 && stop[0] == '\r' && stop[1] != '\n')
      stop = find_unescaped(stop + 1, end_, ends_cell);
    end_cell(stop);
    return {trim(start, stop), false};
  }

  /// Passes over all of them, but keeps at most one more than `most_cells`.
  std::vector<cell> remaining_cells(std::size_t expected = 0) {
    std::vector<cell> cells;
    cells.reserve(expected);
    while (in_record_)
      if (const cell next = next_cell(); std::ssize(cells) <= most_cells) cells.push_back(next);
    return cells;
  }

  /// The cells of the record that `text` begins with.
  static std::vector<cell> split(std::string_view text, char delimiter, bool escapes = false) {
    scanner record(text, delimiter, escapes);
    record.in_record_ = true;
    return record.remaining_cells();
  }

 private:
  bool is_blank(char c) const { return c == ' ' || (c == '\t' && delimiter_ != '\t'); }

  const char* skip_blanks(const char* at) const {
    while (at != end_ && is_blank(*at)) ++at;
    return at;
  }

  std::string_view trim(const char* start, const char* stop) const {
    while (start != stop && is_blank(*start)) ++start;
    while (start != stop && is_blank(stop[-1])) --stop;
    return {start, stop};
  }

  template <class Wanted>
  const char* find_unescaped(const char* at, const char* end, Wanted wanted) const {
    if (!escapes_) return std::find_if(at, end, wanted);
    while (at != end && !wanted(*at)) at += *at == '\\' && at + 1 != end ? 2 : 1;
    return at;
  }

  /// Also tells whether a line ends before it.
  std::pair<const char*, bool> closing_quote(const char* opening) const {
    const char* const reach = opening + std::min(end_ - opening, longest_quote);
    const auto is_quote = [](char c) { return c == '"'; };
    // Most cells close before any line end, and need no second look.
    const char* const first =
        find_unescaped(opening + 1, reach, [](unsigned char c) { return c <= '"' && c != ' '; });
    const char* at = find_unescaped(first, reach, is_quote);
    while (reach - at > 1 && at[1] == '"') at = find_unescaped(at + 2, reach, is_quote);
    return {at == reach ? end_ : at, std::any_of(first, at, is_line_end)};
  }

  /// Moves past a delimiter or line end at `stop`, if there is one.
  [[gnu::always_inline]] bool end_cell(const char* stop) {
    const char* next = stop != end_ && *stop == delimiter_ && delimiter_ != ' ' ? stop : skip_blanks(stop);
    if (next == end_ || is_line_end(*next)) {
      at_ = next != end_ && *next == '\n' ? next + 1 : next_line(next, end_);
      in_record_ = false;
      return true;
    }
    if (delimiter_ == ' ' ? next == stop : *next != delimiter_) return false;
    at_ = delimiter_ == ' ' ? next : next + 1;
    return true;
  }

  line inspect_line() const {
    const char* start = skip_blanks(at_);
    if (start == end_ || is_line_end(*start)) return line::blank;
    if (*start == '#' || std::string_view(start, end_).starts_with("```")) return line::hash;
    const char* filled =
        std::find_if(start, end_, [this](char c) { return c != delimiter_ && c != '"' && !is_blank(c); });
    if (filled != end_ && !is_line_end(*filled)) return line::record;
    // An odd quote opens a cell that goes on below.
    return std::count(start, filled, '"') % 2 == 0 ? line::separators : line::record;
  }

  const char* at_;
  const char* end_;
  char delimiter_;
  bool escapes_;
  bool in_record_ = false;
  bool has_joined_lines_ = false;
};

}  // namespace tessera::io
