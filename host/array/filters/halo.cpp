#include "host/array/filters/halo.hpp"

#include <algorithm>

#include "host/array/checks.hpp"
#include "host/array/filters/filter_window.hpp"
#include "host/array/filters/neighbourhood.hpp"

namespace tessera::detail {

halo_plan halo_of(std::string_view call, const dims& shape, int rank, const dims& radius, const dims& axes,
                  border mode) {
  if (std::ranges::any_of(radius, [](index_t reach) { return reach < 0; }))
    refuse("{}: the radius is {}, but cannot be negative", call, radius);
  return {window_axes(call, shape, axes, rank), one_for_each(call, "radius", radius, rank), mode};
}

halo_plan halo_of(const dims& shape, const filter_kind& kind, const filter_options& options) {
  const placed_window placed = place_window(shape, kind, options.axes);
  const dims reach = {placed.window.height / 2, placed.window.width / 2};
  return {placed.axes, reach.from(2 - placed.axes.size()), options.border};
}

index_range widen(index_range part, index_t length, index_t reach, border mode) {
  if (part.count == 0 || reach <= 0) return part;
  if (reach >= length) return {0, length};
  if (mode == border::wrap) {
    const index_range around = {part.first - reach, part.count + 2 * reach};
    return around.count < length ? around : index_range{0, length};
  }
  const index_t first = std::max<index_t>(part.first - reach, 0);
  return {first, std::min(part.end() + reach, length) - first};
}

std::vector<index_range> wrapped_runs(index_range wide, index_t length) {
  std::vector<index_range> runs;
  for (index_range rest = wide; rest.count > 0;) {
    const index_t first = (rest.first + length) % length;
    const index_t count = runs.emplace_back(index_range{first, std::min(rest.count, length - first)}).count;
    rest = {rest.first + count, rest.count - count};
  }
  return runs;
}

}  // namespace tessera::detail
