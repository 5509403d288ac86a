// Parses a text's rows in parallel.
#pragma once
#include <array>
#include <memory>
#include <string>

#include "host/io/formats/formats.hpp"
#include "host/io/formats/text/layout.hpp"
#include "host/io/input_stream.hpp"
#include "host/io/table/dropped_rows.hpp"

namespace tessera::io {

/// What was skipped or assumed in a line, and is to be told.
enum class remark { empty_row, comment, stray_quote, thousands, accounting_sign, rounded_integer };
inline constexpr std::size_t remark_kinds = 6;

struct line_tally {
  index_t count = 0;
  index_t first_line = 0;
};

/// Its lines count from the one at `start`, as 1.
struct parsed_rows {
  std::shared_ptr<spill_store> values;  ///< float64, without the empty rows
  /// With `options.drop_missing`, the places of the empty rows among all rows.
  std::shared_ptr<dropped_rows> empty_rows;
  index_t start = 0;  ///< the byte of the first record
  index_t stop = 0;   ///< the byte after the last
  index_t rows = 0;   ///< in `values`
  std::array<line_tally, remark_kinds> remarks = {};
  /// The empty rows at the end that are blank lines. They are no rows unless more of the table follows.
  index_t last_blanks = 0;
  std::string last_row = {};
  index_t last_line = 0;  ///< of the last row

  auto& tally(this auto& self, remark kind) { return self.remarks[static_cast<std::size_t>(kind)]; }
};

/// Parses the records that begin from byte `start` up to `end`, and refuses the first that does not fit
/// `layout` and `columns`. With `options.drop_missing` a missing cell is NaN.
parsed_rows parse_rows(input_stream& file, index_t start, index_t end, const text_layout& layout,
                       const column_choice& columns, const open_request& request);

/// Parses this process's part of the rows of a seekable file.
parsed_rows parse_part(input_stream& file, const text_layout& layout, const column_choice& columns,
                       const open_request& request);

/// The columns that count up by one through 20 rows or more, ascending. `values` are this process's rows, as
/// float64. A counter may miss a number for each of the table's `lines` that gives it no value.
std::vector<index_t> find_counters(const spill_store& values, index_t width, index_t lines,
                                   const process_share& processes);

}  // namespace tessera::io
