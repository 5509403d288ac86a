#include "host/io/formats/sequence/vector_file.hpp"

#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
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

/// Reads the file once, and checks its structure but not its values. The first mark is at the end of the
/// header, and the last at the end of the file. Throws `file_error` for the first fault.
///
/// Each piece is walked from its first sync entry. That is a guess, since a value may hold the same bytes, so
/// a walk counts only if it begins where the one before it ended. Any other is done again, in order.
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

}  // namespace

vector_file::vector_file(shared_file file, int threads, index_spacing spacing)
    : file_(std::move(file)), threads_(resolve_threads(threads)) {
  record_reader reader(file_);
  head_ = reader.head();
  reader.require_values(vector_class);
  reader.next([&](const record& first) {
    const stored_vector vector = stored_vector::of(first.value);
    columns_ = vector.dense_size();
    form_ = vector.form();
    if (columns_ == 0) throw malformed("row 0 has dimension 0");
  });
  marks_ = index_records(file_, threads_, spacing);
}

void vector_file::visit(index_t first, index_t count, const visitor& take) const {
  if (count == 0) return;
  const index_t end = first + count;
  const auto from = std::ranges::upper_bound(marks_, first, {}, &mark::row) - 1;
  const index_t spans = std::ranges::lower_bound(marks_, end, {}, &mark::row) - from;

  // A thread's spans are consecutive, so that the system reads ahead of it.
  run_workers(threads_, spans, (spans + threads_ - 1) / threads_, [&](work_share& work) {
    record_reader reader(file_);
    while (const auto own = work.claim()) {
      const mark start = from[own.begin];
      const mark stop = from[own.end];
      reader.seek(start.offset, stop.offset);
      index_t row = std::max(start.row, first);
      const auto check_and_take = [&](const record& next) {
        const stored_vector vector = stored_vector::of(next.value);
        if (vector.dimension() != columns_)
          throw malformed(
              formatted("row {} has dimension {}, but row 0 has {}", row, vector.dimension(), columns_));
        take(row, next.key, vector);
      };
      for (index_t skipped = row - start.row; row < std::min(stop.row, end); ++row, skipped = 0)
        if (!reader.next(check_and_take, skipped)) reader.refuse("the file has changed since it was opened");
    }
  });
}

void vector_file::read(index_t first, index_t count, double* values) const {
  visit(first, count, [&](index_t row, std::string_view, const stored_vector& vector) {
    vector.densify(values + (row - first) * columns_);
  });
}

}  // namespace tessera::io::sequence
