#include "host/mahout/points.hpp"

#include <algorithm>

#include "host/io/formats/sequence/reader.hpp"
#include "host/io/table/parts.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {

namespace sequence = io::sequence;

points::points(const std::filesystem::path& input, const execution& how)
    : space_(make_spill_space(how.memory, how.scratch)) {
  for (const auto& path : io::list_parts({input}, io::part_order::bytes)) {
    const auto file = std::make_shared<sequence::vector_file>(
        sequence::open_shared(path, space_, sequence::vector_class), how.threads);
    if (file->rows() > 0 && shape_.rows > 0 && file->columns() != shape_.columns)
      throw input_error(formatted("{}: the dimension is {}, but {} has {}", file->name(), file->columns(),
                                  part_of(0).file->name(), shape_.columns));
    parts_.push_back({file, io::read_vectors(file, 0, file->rows(), space_), shape_.rows});
    shape_.columns = std::max(shape_.columns, file->columns());
    shape_.rows += file->rows();
  }
  if (shape_.rows == 0) throw input_error(formatted("{}: there are no vectors", input.string()));
}

std::optional<row_batch> points::in_memory() const {
  const void* all = parts_.size() == 1 ? parts_.front().values->in_place(/*may_map=*/false).get() : nullptr;
  if (all == nullptr) return {};
  return row_batch{{all, shape_.type, shape_.rows, shape_.columns}};
}

std::optional<error_place> points::locate(const error_fields& refused) const {
  if (refused.argument != "points" || !refused.row) return {};
  const part& holder = part_of(*refused.row);
  return place_of(
      {refused.code, refused.argument, *refused.row - holder.first, refused.column, holder.file->name()});
}

const points::part& points::part_of(index_t row) const {
  return *(std::ranges::upper_bound(parts_, row, {}, &part::first) - 1);
}

void points::read(index_t first, index_t count, void* values, double* /*weights*/) {
  for (index_t done = 0; done < count;) {
    const auto& [file, reader, start] = part_of(first + done);
    const index_t rows = std::min(count - done, start + file->rows() - first - done);
    reader->read_rows(first + done - start, rows, static_cast<double*>(values) + done * shape_.columns);
    done += rows;
  }
}

}  // namespace tessera::mahout
