#include "host/io/formats/sequence/index.hpp"

#include "host/io/formats/sequence/reader.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io::sequence {
namespace {

/// Marks from `begin` up to the first sync entry at or after `limit`, with rows counted from `begin`.
std::vector<mark> walk(record_reader& reader, index_t begin, index_t limit, index_t mark_bytes) {
  reader.seek(begin, reader.file_size());
  std::vector<mark> marks{{0, begin}};
  index_t rows = 0;
  while (reader.offset() < reader.file_size() && (reader.offset() < limit || !reader.at_sync())) {
    if (reader.offset() - marks.back().offset >= mark_bytes) marks.push_back({rows, reader.offset()});
    rows += reader.skip_unit();
  }
  marks.push_back({rows, reader.offset()});
  return marks;
}

}  // namespace

// Each piece is walked from its first sync entry. That is a guess, since a value may hold the same bytes, so
// a walk counts only if it begins where the one before it ended. Any other is done again, in order.
std::vector<mark> index_records(const shared_file& file, int threads, index_spacing spacing) {
  record_reader in_order(file);
  const index_t body = in_order.head().size;
  const auto begin_of = [&](index_t piece) { return body + piece * spacing.piece_bytes; };
  std::vector<std::vector<mark>> walks((in_order.file_size() - body + spacing.piece_bytes - 1) /
                                       spacing.piece_bytes);

  run_workers(threads, std::ssize(walks), 1, [&](work_share& work) {
    record_reader reader(file);
    while (const auto next = work.claim()) {
      try {
        const auto begin =
            next.begin == 0 ? body : reader.find_sync(begin_of(next.begin), begin_of(next.end));
        if (begin) walks[next.begin] = walk(reader, *begin, begin_of(next.end), spacing.mark_bytes);
      } catch (const file_error&) {
        return;  // if the fault is real, the walk in order meets it too
      }
    }
  });

  std::vector<mark> marks{{0, body}};
  for (index_t piece = 0; piece < std::ssize(walks); ++piece) {
    const auto [rows, offset] = marks.back();
    std::vector<mark> found = std::move(walks[piece]);
    if (offset >= std::min(begin_of(piece + 1), in_order.file_size())) continue;
    if (found.empty() || found.front().offset != offset)
      found = walk(in_order, offset, begin_of(piece + 1), spacing.mark_bytes);
    marks.pop_back();
    for (const mark& next : found) marks.push_back({rows + next.row, next.offset});
  }
  return marks;
}

}  // namespace tessera::io::sequence
