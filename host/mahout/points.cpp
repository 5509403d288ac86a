#include "host/mahout/points.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tessera::mahout {

std::vector<std::filesystem::path> list_parts(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::filesystem::path> found;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('_') && !name.starts_with('.') && !name.ends_with(".crc")) found.push_back(entry);
  }
  std::ranges::sort(found);
  return found;
}

points::points(const std::filesystem::path& input, const execution& how) {
  for (const auto& path : list_parts(input)) {
    const auto& file = parts_.emplace_back(part{{path, how.threads}, shape_.rows}).file;
    if (file.rows() == 0) continue;
    if (shape_.rows > 0 && file.columns() != shape_.columns)
      throw input_error(fmt::format("{}: the dimension is {}, but {} has {}", path.string(), file.columns(),
                                    part_of(0).file.path().string(), shape_.columns));
    shape_.columns = file.columns();
    shape_.rows += file.rows();
  }
  if (shape_.rows == 0) throw input_error(fmt::format("{}: there are no vectors", input.string()));
}

const points::part& points::part_of(index_t row) const {
  return *(std::ranges::upper_bound(parts_, row, {}, &part::first) - 1);
}

void points::read(index_t first, index_t count, void* values, double* /*weights*/) {
  for (index_t done = 0; done < count;) {
    const auto& [file, start] = part_of(first + done);
    const index_t rows = std::min(count - done, start + file.rows() - first - done);
    file.read(first + done - start, rows, static_cast<double*>(values) + done * shape_.columns);
    done += rows;
  }
}

}  // namespace tessera::mahout
