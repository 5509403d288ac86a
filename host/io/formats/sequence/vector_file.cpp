#include "host/io/formats/sequence/vector_file.hpp"

#include "host/io/formats/sequence/reader.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/resolve.hpp"
#include "host/runtime/workers.hpp"

namespace tessera::io::sequence {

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
