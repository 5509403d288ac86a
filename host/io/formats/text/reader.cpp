// Delimited text is read in three steps. The dialect and the layout are inferred from the first records. All
// rows are parsed in parallel, and held to what was inferred. This file then decides which columns are data.
#include <algorithm>
#include <limits>
#include <ranges>

#include <tessera/error.hpp>

#include "host/io/file_name.hpp"
#include "host/io/formats/formats.hpp"
#include "host/io/formats/text/pieces.hpp"
#include "host/io/formats/text/rows.hpp"
#include "host/io/table/columns.hpp"
#include "host/io/table/parts.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

void note_left_out(table& result, const std::vector<index_t>& columns, std::string_view reason) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [&](index_t column) { return describe_column(result.columns, column); });
  if (!names.empty()) result.notes.add(formatted("left out as {}: {}", reason, join_text(names, ", ")));
}

void leave_out_named_ids(table& result) {
  column_choice& columns = result.columns;
  if (columns.names.empty()) return;
  const auto is_id = [&](index_t column) { return lower_case(columns.names[column]) == "id"; };
  std::vector<index_t> ids;
  std::ranges::copy_if(columns.used, std::back_inserter(ids), is_id);
  std::erase_if(columns.used, is_id);
  note_left_out(result, ids, "row ids");
}

/// Of a list such as [1.5, 2.5, 3.5], only the inner numbers would count, since the brackets make words.
void refuse_split_list(const text_head& file, const text_layout& layout) {
  if (layout.first_rows.empty()) return;
  const cell* opening = nullptr;
  for (const auto& [c, kind] : std::views::zip(layout.first_rows.front().cells, layout.kinds)) {
    if (kind != column_kind::text || c.quoted) continue;
    const std::size_t opens = c.text.find_last_of("[({");
    const std::size_t closes = c.text.find_first_of("])}");
    if (opening != nullptr && closes != c.text.npos && is_number(c.text.substr(0, closes)))
      file.stream.refuse(
          formatted("line {}: a list in brackets spans several cells, from {} to {}; remove the "
                    "brackets, or choose ",
                    file.line(c.text.data()), quote(opening->text), quote(c.text)) +
          option_name{"columns"});
    if (opens != c.text.npos && is_number(c.text.substr(opens + 1))) opening = &c;
  }
}

/// The stored rows, with a row of NaN for each empty row between them.
std::unique_ptr<array_reader> read_with_empty_rows(const parsed_rows& parsed, const array_shape& shape) {
  parsed.values->trim();
  parsed.empty_rows->trim();
  const auto decode = [values = parsed.values, empty = parsed.empty_rows, width = shape.columns(),
                       row_bytes = shape.row_bytes()](index_t first, index_t count, void* to) {
    auto* const cells = static_cast<double*>(to);
    std::fill_n(cells, count * width, std::numeric_limits<double>::quiet_NaN());
    index_t stored = first - empty->count_before(first);
    for_each_kept_run(first, first + count, empty->between(first, first + count),
                      [&](index_t row, index_t length) {
                        values->read(stored * row_bytes, cells + (row - first) * width, length * row_bytes);
                        stored += length;
                      });
  };
  return std::make_unique<row_reader>(shape, decode);
}

/// The rows that this process parsed, among those of all processes.
class parsed_part {
 public:
  /// A text that can be read only from its start is parsed whole by every process.
  parsed_part(input_stream& file, const text_layout& layout, const column_choice& columns,
              const open_request& request)
      : file_(file),
        processes_(request.processes.size > 1 && file.is_seekable() ? request.processes : process_share{}),
        width_(std::ssize(columns.used)),
        own_(processes_.size > 1 ? parse_part(file, layout, columns, request)
                                 : parse_rows(file, layout.rows_start, std::numeric_limits<index_t>::max(),
                                              layout, columns, request)) {
    index_t& empty = own_.tally(remark::empty_row).count;
    is_last_ = is_last_with(own_.rows + empty - own_.last_blanks);
    if (is_last_) empty -= own_.last_blanks;
    rows_ = own_.rows + (own_.empty_rows ? empty : 0);
    const std::vector<double> counts = gather(processes_, {static_cast<double>(rows_)});
    first_row_ = total_before(counts, processes_.rank);
    all_rows_ = total_before(counts, processes_.size);
  }

  index_t all_rows() const { return all_rows_; }

  opened_array open() const {
    const array_shape shape = {dtype::float64, {rows_, width_}};
    opened_array opened = {rows_ == own_.rows ? read_store(own_.values, shape)
                                              : read_with_empty_rows(own_, shape)};
    opened.chose_columns = true;
    if (processes_.size > 1) opened.first_row = first_row_;
    return opened;
  }

  void add_notes(const text_layout& layout, note_list& notes) const {
    const std::array<message, remark_kinds> texts = {
        "an empty row is skipped and gets no label; with " + option_name{"drop_missing"} + " it gets -1",
        "a comment is skipped",
        "a stray quote is read as text, since the lines that it would join are rows",
        "a number that could be a fraction is read as thousands, by the decimal mark of the others",
        "a number in brackets or before a minus sign is read as negative",
        "an integer is rounded to float64"};
    for (std::size_t kind = own_.empty_rows ? 1 : 0; kind < remark_kinds; ++kind)
      if (const line_tally all = of_all_processes(own_.remarks[kind]); all.count > 0)
        notes.add(formatted("line {}{}: ", all.first_line,
                            all.count > 1 ? formatted(" and {} more", all.count - 1) : "") +
                  texts[kind]);
    const bool has_totals = is_last_ && all_rows_ > 2 && is_labelled_as_total(own_.last_row, layout);
    if (const line_tally all = of_all_processes({has_totals ? 1 : 0, own_.last_line}); all.count > 0)
      notes.add(formatted("line {} is read as a row; remove it if it holds totals", all.first_line));
  }

  std::vector<index_t> counters() const {
    const index_t skipped = own_.tally(remark::empty_row).count + own_.tally(remark::comment).count;
    const std::vector<double> lines = gather(processes_, {static_cast<double>(own_.rows + skipped)});
    return find_counters(*own_.values, width_, total_before(lines, processes_.size), processes_);
  }

 private:
  static bool is_labelled_as_total(std::string_view row, const text_layout& layout) {
    return !row.empty() && std::ranges::any_of(next_row(row, layout).cells, [](const cell& c) {
      const std::string text = lower_case(std::string(c.text));
      return text.contains("total") || text == "sum" || text == "summe";
    });
  }

  /// Whether no later process has any of what this one has `count` of.
  bool is_last_with(index_t count) const {
    const std::vector<double> counts = gather(processes_, {static_cast<double>(count)});
    return total_before(counts, processes_.size) == total_before(counts, processes_.rank + 1);
  }

  /// The result's line counts from the start of the file.
  line_tally of_all_processes(line_tally own) const {
    const std::vector<double> counts = gather(processes_, {static_cast<double>(own.count)});
    const index_t count = total_before(counts, processes_.size);
    if (count == 0) return {};
    const bool is_first = own.count > 0 && total_before(counts, processes_.rank) == 0;
    const index_t line = is_first ? lines_before(file_, own_.start) + own.first_line : 0;
    return {count, total_before(gather(processes_, {static_cast<double>(line)}), processes_.size)};
  }

  input_stream& file_;
  process_share processes_;
  index_t width_;
  parsed_rows own_;
  bool is_last_;  // so that only blank lines and comments follow
  index_t rows_;  // with the empty ones, if those count
  index_t first_row_;
  index_t all_rows_;
};

/// `counters` are places among the used columns. One column stays in any case.
void leave_out_counters(std::vector<index_t> counters, table& result, opened_array& opened) {
  const std::vector<index_t> used = result.columns.used;
  if (counters.size() == used.size()) counters.pop_back();
  if (counters.empty()) return;
  std::vector<index_t> ids;
  result.columns.used.clear();
  for (index_t place = 0; place < std::ssize(used); ++place) {
    const bool is_id = std::ranges::binary_search(counters, place);
    (is_id ? ids : result.columns.used).push_back(used[place]);
    if (!is_id) opened.picked.push_back(place);
  }
  note_left_out(result, ids, "row ids, counting up by one");
}

}  // namespace

opened_array open_text(const input& source, const open_request& request, table& result) {
  input_stream& file = *source.file;
  const read_options& options = request.options;
  text_layout layout = infer_layout(file, request, result.notes);
  const text_head head = {file, layout.head};
  column_choice& columns = result.columns;
  columns = {std::ssize(layout.kinds), layout.names, layout.columns_of(column_kind::numbers)};
  if (options.columns.empty() && !options.like) refuse_split_list(head, layout);

  std::vector<index_t> requested = requested_columns(result, options);
  const bool find_ids = requested.empty() && !options.keep_ids;
  if (requested.empty()) {
    note_left_out(result, layout.columns_of(column_kind::row_names), "row names");
    note_left_out(result, layout.columns_of(column_kind::text), "text");
    note_left_out(result, layout.columns_of(column_kind::empty), "empty");
  } else {
    columns.used = std::move(requested);
  }
  if (find_ids) leave_out_named_ids(result);
  if (columns.used.empty())
    file.refuse("no column holds numbers other than row ids; choose " + option_name{"columns"});

  const std::optional<char> mark =
      options.decimal ? options.decimal : infer_decimal(head, layout, columns.used, options, result.notes);
  layout.dialect.decimal = mark.value_or('.');
  layout.mark_is_known = mark.has_value();
  layout.first_rows = std::vector<record>();
  result.dialect = columns.dialect = layout.dialect;

  const parsed_part part(file, layout, columns, request);
  part.add_notes(layout, result.notes);
  result.shape = {part.all_rows(), columns.count};
  opened_array opened = part.open();
  if (find_ids && columns.used.size() > 1) leave_out_counters(part.counters(), result, opened);
  return opened;
}

}  // namespace tessera::io
