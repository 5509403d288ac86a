// Infers the decimal mark, and says where a comma might be one.
#include <algorithm>
#include <limits>

#include "host/io/formats/text/layout.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

struct evidence {
  index_t certain = 0;             // cells that are numbers with this mark alone
  const cell* doubtful = nullptr;  // the first that is a fraction with it, and thousands with the other
};

/// Stops counting above `enough`.
evidence evidence_for(char mark, const text_layout& layout, std::span<const index_t> columns,
                      index_t enough = std::numeric_limits<index_t>::max()) {
  evidence found;
  for (const record& row : layout.first_rows)
    for (const index_t column : columns) {
      if (found.certain > enough) return found;
      if (column >= std::ssize(row.cells)) continue;
      const cell& c = row.cells[column];
      const bool may_show =
          c.text.contains(mark) || c.text.find(other_mark(mark)) != c.text.rfind(other_mark(mark));
      if (!may_show || !is_number(c.text, mark)) continue;
      if (!is_number(c.text, other_mark(mark)))
        ++found.certain;
      else if (found.doubtful == nullptr)
        found.doubtful = &c;
    }
  return found;
}

}  // namespace

std::optional<char> infer_decimal(const text_head& file, const text_layout& layout,
                                  std::span<const index_t> used, const read_options& options,
                                  note_list& notes) {
  const evidence comma = evidence_for(',', layout, used);
  const evidence point = evidence_for('.', layout, used, comma.certain);
  if (point.certain + comma.certain > 0) return comma.certain > point.certain ? ',' : '.';

  const bool had_commas = options.like && options.like->dialect && options.like->dialect->decimal == ',';
  if (had_commas && comma.doubtful != nullptr && point.doubtful == nullptr) return ',';
  const cell* doubtful = comma.doubtful != nullptr ? comma.doubtful : point.doubtful;
  if (doubtful == nullptr) return {};
  const std::string doubt = formatted("line {}: {} may be a fraction or hold a separator of thousands",
                                      file.line(doubtful->text.data()), quote(doubtful->text));
  // Columns that are not used decide nothing, but they may speak against the point.
  if (comma.doubtful != nullptr || had_commas ||
      evidence_for(',', layout, layout.columns_of(column_kind::numbers), 0).certain > 0)
    file.stream.refuse(doubt + "; give " + option_name{"decimal", ","} + " or " +
                       option_name{"decimal", "."});
  if (layout.dialect.delimiter == ';') notes.add(doubt + "; it is read as a fraction");
  return {};
}

void doubt_commas(const text_head& file, std::span<const record> rows, bool under_title, note_list& notes) {
  const auto text_of = [](const record& row) {
    return row.text().substr(0, row.text().find_first_of("\r\n"));
  };
  const auto doubt = [&](const record& row) {
    return formatted("line {}: {} may be one number or two", file.line(row.start), quote(text_of(row)));
  };
  const auto is_fraction = [&](const record& row) {
    return row.cells.size() <= 2 && text_of(row).find_first_of(". ") == std::string_view::npos &&
           is_number(text_of(row), ',');
  };
  const record& first = rows.front();
  if (!std::ranges::all_of(rows, is_fraction)) {
    if (under_title && std::ranges::all_of(rows, [&](const record& row) { return is_number(text_of(row)); }))
      file.stream.refuse(doubt(first) + "; give " + option_name{"delimiter", "tab"} + " for one, or " +
                         option_name{"delimiter", ","} + " for two");
    return;
  }
  const auto refuse = [&](const record& row) {
    file.stream.refuse(doubt(row) + "; give " + option_name{"decimal", ","} + " or " +
                       option_name{"delimiter", ","});
  };
  if (under_title) refuse(first);

  // Fractions are written with a fixed number of digits or without trailing zeros, and may begin with one.
  const auto digits = [](const record& row) { return row.cells.size() == 2 ? row.cells[1].text : ""; };
  const auto is_padded = [&](const record& row) { return digits(row).size() > 1 && digits(row)[0] == '0'; };
  const auto ends_in_zero = [&](const record& row) { return digits(row).ends_with('0'); };
  const auto is_as_long = [&](const record& row) { return digits(row).size() == digits(first).size(); };
  if (std::ranges::any_of(rows, ends_in_zero) && !std::ranges::all_of(rows, is_as_long)) return;
  if (const auto padded = std::ranges::find_if(rows, is_padded); padded != rows.end()) refuse(*padded);
  notes.add(doubt(first) + "; it is read as two, unless " + option_name{"decimal", ","} + " is given");
}

}  // namespace tessera::io
