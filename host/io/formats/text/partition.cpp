// Parses one text in several processes, each its own range of bytes.
// The parts are cut at line ends. A cut may fall inside a quoted cell. The part before it then ends
// elsewhere, and this one is parsed again from there. Until then its errors mean nothing.
#include <exception>

#include <tessera/error.hpp>

#include "host/io/formats/text/pieces.hpp"
#include "host/io/formats/text/rows.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

parsed_rows parse_part(input_stream& file, const text_layout& layout, const column_choice& columns,
                       const open_request& request) {
  const process_share& processes = request.processes;
  const index_t start = layout.rows_start;
  const auto cut = [&](index_t offset) {
    return offset == 0 ? start : line_start_from(file, start + offset);
  };
  const index_range own = request.fraction.of(file.size() - start);
  constexpr index_t failed = -1;

  parsed_rows parsed;
  std::exception_ptr failure;
  const auto parse_from = [&, limit = cut(own.end())](index_t from) {
    parsed = {.start = from, .stop = failed};
    try {
      parsed = parse_rows(file, from, limit, layout, columns, request);
    } catch (const error&) {
      failure = std::current_exception();
    }
  };

  parse_from(cut(own.first));
  while (true) {
    const std::vector<double> ends =
        processes.gather({static_cast<double>(parsed.start), static_cast<double>(parsed.stop)});
    auto expected = static_cast<double>(start);
    index_t rank = 0;
    for (; rank < processes.size && ends[2 * rank] == expected; ++rank) {
      expected = ends[2 * rank + 1];
      if (expected != failed) continue;
      if (rank == processes.rank) std::rethrow_exception(failure);
      throw cancelled(formatted("rank {} cannot read its part", rank));  // that rank has the cause
    }
    if (rank == processes.size) return parsed;
    if (rank == processes.rank) parse_from(static_cast<index_t>(expected));
  }
}

}  // namespace tessera::io
