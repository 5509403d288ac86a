#include "host/io/text/layout.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "host/io/columns.hpp"
#include "host/io/text/dialect.hpp"
#include "host/io/text/pieces.hpp"
#include "host/io/text/scanner.hpp"
#include "host/io/text/text.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

bool is_binary(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4096);
  const auto controls =
      std::ranges::count_if(start, [](unsigned char c) { return c < ' ' && std::isspace(c) == 0; });
  return controls > std::ssize(start) / 16;
}

void check_stated(const input_stream& file, const read_options& options) {
  const auto refuse_if = [&](bool wrong, std::string_view rule) {
    if (wrong) throw input_error(formatted("{}: {}", file.name(), rule));
  };
  refuse_if(delimiters.find(options.delimiter.value_or(',')) == delimiters.npos,
            "the delimiter must be a tab, a space or one of , ; | : ^ ~");
  refuse_if(options.decimal.value_or('.') != '.' && options.decimal != ',',
            "the decimal mark must be a point or a comma");
  refuse_if(options.skip_lines < 0, "the lines to skip must not be negative");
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

/// As much of the file's start as the sample needs, up to the length of two records.
std::string_view head_with_sample(input_stream& file, read_options options) {
  for (index_t size = 1 << 18;; size *= 2) {
    const std::string_view bytes = file.head(size);
    if (std::ssize(bytes) < size || holds_sample(table_text(bytes, options))) return bytes;
    if (size < 2 * longest_record) continue;
    const std::string_view lines = bytes.substr(0, bytes.substr(0, size - 1).find_last_of("\r\n") + 1);
    if (std::ssize(lines) < longest_record) refuse_long_record(file, std::ssize(lines));
    return lines;
  }
}

/// Three or more, evenly spaced.
bool is_progression(std::span<const double> values) {
  return values.size() >= 3 && values[0] != values[1] &&
         std::ranges::adjacent_find(
             values, [&](double a, double b) { return b - a != values[1] - values[0]; }) == values.end();
}

bool is_year(double value) { return value >= 1800 && value <= 2200 && value == std::floor(value); }

class layout_finder {
 public:
  layout_finder(const text_head& file, std::string_view text, const read_options& options,
                std::vector<std::string>& notes)
      : file_(file), text_(text), notes_(notes), sample_(sample_text(file, text, options, notes)) {
    if (sample_.width == 0 && std::ssize(file.bytes) >= longest_record)
      file.stream.refuse(formatted("there is no row of numbers in the first {} bytes", file.bytes.size()));
    if (sample_.width == 0) throw no_rows_error(file.stream.name() + ": there are 0 rows of numbers");
    if (sample_.width > most_cells)
      file.stream.refuse(formatted("a text has at most {} columns, and this has more", most_cells));
    layout_.dialect = sample_.dialect;
    trim_trailing_separators();
    judge_columns();
  }

  text_layout find(const read_options& options) && {
    const std::optional<bool> has_header = options.header;
    const record* header = has_header == false ? nullptr : find_header(has_header.has_value());
    const record* top = header != nullptr ? header : first_after_titles();
    if (top != &sample_.records.front())
      notes_.push_back(formatted("the text above line {} is skipped", line(*top)));
    layout_.rows_start = (header != nullptr ? header->end : top->start) - file_.bytes.data();
    if (header != nullptr) {
      take_names(*header);
    } else if (!has_header) {
      take_names_from_comment(*top);
      if (!options.delimiter && !options.decimal && !options.like) doubt_commas(*top);
      doubt_first_row(*top);
    }
    return std::move(layout_);
  }

 private:
  index_t line(const record& row) const { return line_of({row.start, row.end}, file_.bytes); }
  cell_kind kind_of(const cell& c) const { return classify(c.text, layout_.dialect.decimal); }
  bool has_full_width(const record& row) const { return std::ssize(row.cells) == sample_.width; }

  std::vector<double> numbers_in(const record& row) const {
    std::vector<double> numbers;
    for (const cell& c : row.cells)
      if (const auto value = parse_number(c.text, layout_.dialect.decimal)) numbers.push_back(*value);
    return numbers;
  }

  bool has_number(const record& row) const {
    return std::ranges::any_of(row.cells,
                               [&](const cell& c) { return is_number(c.text, layout_.dialect.decimal); });
  }

  static index_t filled_cells(const record& row) {
    return std::ranges::count_if(row.cells, [](const cell& c) { return !c.text.empty(); });
  }

  /// Whether most columns of numbers hold a cell of `kind`. A short record lacks its first cells.
  bool mostly(cell_kind kind, const record& row) const {
    const index_t lacking = sample_.width - std::ssize(row.cells);
    const bool over_row_names = kind == cell_kind::word && lacking == 0 && row.cells.front().text.empty();
    index_t balance = 0;
    for (index_t column = over_row_names ? 1 : lacking; column < sample_.width; ++column)
      if (layout_.kinds[column] == column_kind::numbers)
        balance += kind_of(row.cells[column - lacking]) == kind ? 1 : -1;
    return balance > 0;
  }

  /// Columns at the end with neither a name nor a value do not count.
  void trim_trailing_separators() {
    index_t needed = 1;
    for (const record& row : sample_.records)
      for (index_t column = needed; column < std::min(sample_.width, std::ssize(row.cells)); ++column)
        if (!row.cells[column].text.empty()) needed = column + 1;
    sample_.width = needed;
    for (record& row : sample_.records)
      while (std::ssize(row.cells) > needed && row.cells.back().text.empty()) row.cells.pop_back();
  }

  /// A column holds numbers unless words are the clear majority, so that a stray word cannot hide a column.
  void judge_columns() {
    struct tally {
      index_t words = 0;
      index_t numbers = 0;
      index_t nans = 0;  // which may as well stand for missing text
    };
    std::vector<tally> tallies(sample_.width);
    for (const record& row : sample_.records) {
      if (!has_full_width(row) || !has_number(row)) continue;
      for (auto seen = tallies.begin(); const cell& c : row.cells) {
        if (is_plain_number(c.text, layout_.dialect.decimal))
          ++seen->numbers;
        else if (const auto value = parse_number(c.text, layout_.dialect.decimal))
          ++(std::isnan(*value) ? seen->nans : seen->numbers);
        else if (const cell_kind kind = kind_of(c); kind != cell_kind::missing)
          ++(kind == cell_kind::word ? seen->words : seen->numbers);
        ++seen;
      }
    }
    for (const tally& seen : tallies)
      layout_.kinds.push_back(seen.words > 2 * seen.numbers  ? column_kind::text
                              : seen.numbers + seen.nans > 0 ? column_kind::numbers
                                                             : column_kind::empty);
  }

  /// The fullest line of words above the first row; failing that, a first line whose numbers are names.
  const record* find_header(bool demanded) {
    const record* best = nullptr;
    for (const record& row : sample_.records) {
      if (has_full_width(row) && mostly(cell_kind::number, row)) break;
      const bool fits = has_full_width(row) || lacks_only_row_name(row);
      if (fits && mostly(cell_kind::word, row) && (!has_number(row) || numbers_are_names(row)) &&
          (best == nullptr || is_better_header(row, *best)))
        best = &row;
    }
    if (best != nullptr) return best;

    const record* first = first_after_titles();
    if (!has_full_width(*first) || !(demanded || numbers_are_names(*first))) return nullptr;
    if (!demanded)
      notes_.push_back(
          formatted("line {} is read as a header; give --no-header if it is a row", line(*first)));
    return first;
  }

  /// Of two lines of words, the upper has the names and the lower the units, unless a gap makes it a title.
  static bool is_better_header(const record& lower, const record& upper) {
    const bool after_gap = lower.start != (&lower)[-1].end;
    return filled_cells(lower) + (after_gap ? 1 : 0) > filled_cells(upper);
  }

  /// R's write.table gives its row names no header cell. They are the only numbers that it quotes.
  bool lacks_only_row_name(const record& header) const {
    if (std::ssize(header.cells) != sample_.width - 1 || filled_cells(header) != sample_.width - 1 ||
        &header == &sample_.records.back() || !has_full_width((&header)[1]))
      return false;
    if (layout_.kinds[0] == column_kind::text) return true;
    const std::vector<cell>& row = (&header)[1].cells;
    const auto is_quoted_count = [](const cell& c) {
      return c.quoted && std::ranges::all_of(c.text, is_digit);
    };
    const auto is_quoted_number = [&](const cell& c) { return c.quoted && kind_of(c) == cell_kind::number; };
    return is_quoted_count(row.front()) && !std::all_of(row.begin() + 1, row.end(), is_quoted_number);
  }

  /// Numbers name columns if they alone are quoted, or if they stand beside a word or a blank and are either
  /// pandas' 0, 1, 2 or years above values of another sort.
  bool numbers_are_names(const record& first) const {
    const std::span below = rows_from(first).subspan(1);
    const std::vector<double> names = numbers_in(first);
    if (below.empty() || names.empty()) return false;
    const auto is_bare_number = [&](const cell& c) { return !c.quoted && kind_of(c) == cell_kind::number; };
    const auto has_only_bare_numbers = [&](const record& row) {
      return std::ranges::count_if(row.cells, is_bare_number) ==
             std::ranges::count(layout_.kinds, column_kind::numbers);
    };
    if (std::ranges::none_of(first.cells, is_bare_number) && has_only_bare_numbers(below.front()))
      return true;

    const cell& corner = first.cells.front();
    if (corner.text.empty() && names.size() + 1 == first.cells.size() &&
        below.front().cells.front().text == "0" && names.front() == 0 &&
        (names.size() < 3 ? names.back() + 1 == std::ssize(names) : is_progression(names)))
      return true;

    if (!corner.text.empty() && kind_of(corner) != cell_kind::word) return false;
    if (!std::ranges::all_of(names, is_year) || !std::ranges::is_sorted(names, std::less_equal()))
      return false;
    const auto is_alike = [&](double value) {
      return names.size() > 1 ? is_year(value) : std::abs(value) >= 1000;
    };
    const auto alike = std::ranges::count_if(
        below, [&](const record& row) { return std::ranges::any_of(numbers_in(row), is_alike); });
    return alike <= (names.size() > 1 ? std::ssize(below) / 2 : 0);
  }

  bool is_title(const record& row) const {
    const cell& first = row.cells.front();
    const bool has_letter =
        std::ranges::any_of(first.text, [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; });
    if (kind_of(first) != cell_kind::word || !(has_letter || first.text.starts_with('#'))) return false;
    if (has_full_width(row) && layout_.kinds[0] != column_kind::numbers) return false;
    if (first.text.starts_with('#')) return !has_full_width(row);
    return layout_.dialect.delimiter == ' ' ? !has_number(row) : filled_cells(row) == 1;
  }

  const record* first_after_titles() const {
    const record* row = sample_.records.data();
    while (row != &sample_.records.back() && is_title(*row)) ++row;
    return row;
  }

  void take_names(const record& header) {
    layout_.dialect.header_line = line(header);
    layout_.names.resize(sample_.width - header.cells.size());
    for (const cell& c : header.cells) layout_.names.push_back(c.unescaped());
    if (layout_.names.front().empty() && sample_.width > 1) layout_.kinds.front() = column_kind::row_names;
  }

  /// NumPy's savetxt writes its header as a comment.
  void take_names_from_comment(const record& first) {
    const std::string_view above = text_.substr(0, first.start - text_.data());
    const std::size_t line_start = above.find_last_of("\r\n", above.find_last_not_of("\r\n")) + 1;
    if (!above.substr(line_start).starts_with('#')) return;
    const record comment = {.start = &above[line_start],
                            .end = first.start,
                            .cells = scanner::split(above.substr(line_start + 1), layout_.dialect.delimiter)};
    if (has_full_width(comment) && !has_number(comment)) take_names(comment);
  }

  std::span<const record> rows_from(const record& first) const {
    return {&first, sample_.records.data() + sample_.records.size()};
  }

  /// Two columns of whole numbers may be one column with decimal commas.
  void doubt_commas(const record& first) {
    const std::span rows = rows_from(first);
    const auto is_fraction = [](const record& row) {
      return row.cells.size() <= 2 &&
             parse_number({row.start, std::find_if(row.start, row.end, is_line_end)}, ',');
    };
    if (sample_.width != 2 || layout_.dialect.delimiter != ',' || !layout_.names.empty() ||
        !std::ranges::all_of(rows, is_fraction))
      return;
    const auto doubt = [&](const record& row) {
      const std::string_view text(row.start, std::find_if(row.start, row.end, is_line_end));
      return formatted("line {}: {} may be one number or two", line(row), quote(text));
    };
    const auto refuse = [&](const record& row) {
      file_.stream.refuse(doubt(row) + "; give --decimal , or --delimiter ,");
    };
    if (&first != &sample_.records.front()) refuse(first);  // under one name

    // Fractions are written with a fixed number of digits or without trailing zeros, and may begin with one.
    const auto digits = [](const record& row) { return row.cells.size() == 2 ? row.cells[1].text : ""; };
    const auto is_padded = [&](const record& row) { return digits(row).size() > 1 && digits(row)[0] == '0'; };
    const auto ends_in_zero = [&](const record& row) { return digits(row).ends_with('0'); };
    const auto is_as_long = [&](const record& row) { return digits(row).size() == digits(first).size(); };
    if (std::ranges::any_of(rows, ends_in_zero) && !std::ranges::all_of(rows, is_as_long)) return;
    if (const auto padded = std::ranges::find_if(rows, is_padded); padded != rows.end()) refuse(*padded);
    notes_.push_back(doubt(first) + "; it is read as two, unless --decimal , is given");
  }

  void doubt_first_row(const record& first) {
    const std::span rows = rows_from(first);
    if (layout_.names.empty() && rows.size() > 1 && is_progression(numbers_in(first)) &&
        !is_progression(numbers_in(rows[1])))
      notes_.push_back(
          formatted("line {} is read as a row; give --header if its numbers name the columns", line(first)));
  }

  const text_head& file_;
  std::string_view text_;
  std::vector<std::string>& notes_;
  text_sample sample_;
  text_layout layout_;
};

/// A column may fill only after the sample, and then its first value decides.
void judge_empty_columns(input_stream& file, text_layout& layout, const open_request& request) {
  std::vector<column_kind>& kinds = layout.kinds;
  index_t undecided = std::ranges::count(kinds, column_kind::empty);
  if (undecided == 0) return;
  file.spool(request.space);  // the rows are read once more
  for (text_pieces pieces(file, layout.rows_start, 1); undecided > 0 && !pieces.text().empty();) {
    scanner input(pieces.text(), layout.dialect.delimiter, layout.dialect.escapes);
    const char* done = input.position();
    for (; undecided > 0 && !input.finished(); done = input.position()) {
      input.begin_line();
      const std::vector<cell> cells = input.remaining_cells();
      if (input.position() > pieces.safe_end()) break;
      for (std::size_t column = 0; column < std::min(cells.size(), kinds.size()); ++column) {
        if (kinds[column] != column_kind::empty) continue;
        const cell_kind kind = classify(cells[column].text, layout.dialect.decimal);
        if (kind == cell_kind::missing) continue;
        kinds[column] = kind == cell_kind::word ? column_kind::text : column_kind::numbers;
        --undecided;
      }
    }
    pieces.advance(done);
  }
}

}  // namespace

text_layout infer_layout(input_stream& file, const open_request& request, std::vector<std::string>& notes) {
  if (is_binary(file.head(4096)))
    file.refuse("this is not UTF-8 text, and its name tells no other format; save text as UTF-8");
  read_options stated = request.options;
  check_stated(file, stated);
  const std::string_view bytes = head_with_sample(file, stated);
  const text_head head = {file, bytes};
  const std::string_view text = table_text(bytes, stated);
  text_layout layout = layout_finder(head, text, stated, notes).find(stated);
  judge_empty_columns(file, layout, request);
  return layout;
}

}  // namespace tessera::io
