// Finds the columns that only number the rows.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "host/io/formats/text/rows.hpp"
#include "host/io/table/parts.hpp"

namespace tessera::io {
namespace {

constexpr double shortest_counter = 20;

/// Ascending whole numbers.
struct ascent {
  double first = 0;
  double last = 0;
  double count = 0;  // -1 once a value has broken it

  /// Tells whether it still holds.
  bool extend(const ascent& next, double lines) {
    if (count < 0 || next.count == 0) return count >= 0;
    if (count == 0) first = next.first;
    const bool holds = next.count > 0 && next.first == std::floor(next.first) &&
                       (count == 0 || next.first > last) && next.last - first < lines;
    last = next.last;
    count = holds ? count + next.count : -1;
    return holds;
  }
};

/// Stops as soon as every column has broken, which is mostly within two rows.
std::vector<ascent> ascents_in(const spill_store& values, index_t width, double lines) {
  std::vector<ascent> ascents(width);
  auto open = std::views::iota(index_t{0}, width) | std::ranges::to<std::vector>();
  const index_t row_bytes = width * index_t{sizeof(double)};
  const index_t rows = values.size() / row_bytes;
  const index_t step = std::min(rows_per_piece(16 * row_bytes), rows);
  std::vector<double> piece(step * width);
  for (index_t top = 0; top < rows && !open.empty(); top += step) {
    const index_t count = std::min(step, rows - top);
    values.read(top * row_bytes, piece.data(), count * row_bytes);
    std::erase_if(open, [&](index_t column) {
      for (index_t row = 0; row < count; ++row)
        if (const double value = piece[row * width + column];
            !std::isnan(value) && !ascents[column].extend({value, value, 1}, lines))
          return true;
      return false;
    });
  }
  return ascents;
}

}  // namespace

std::vector<index_t> find_counters(const spill_store& values, index_t width, index_t lines,
                                   const process_share& processes) {
  const auto span = static_cast<double>(lines);
  std::vector<double> own;
  for (const ascent& found : ascents_in(values, width, span))
    own.insert(own.end(), {found.first, found.last, found.count});
  const std::vector<double> all = gather(processes, own);

  std::vector<index_t> counters;
  for (index_t column = 0; column < width; ++column) {
    ascent whole;
    for (std::size_t at = 3 * column; at < all.size(); at += own.size())
      whole.extend({all[at], all[at + 1], all[at + 2]}, span);
    // Most steps must be by one, or any sorted column with many gaps would do.
    if (whole.count >= shortest_counter && whole.last - whole.first < 1.5 * whole.count)
      counters.push_back(column);
  }
  return counters;
}

}  // namespace tessera::io
