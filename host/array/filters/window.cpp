#include "host/array/filters/window.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/array/checks.hpp"
#include "host/array/views/layout.hpp"
#include "host/runtime/float_mode.hpp"
#include "kernels/common/array/filter_jobs.hpp"

namespace tessera {

border parse_border(std::string_view name) {
  constexpr std::pair<std::string_view, border> modes[] = {
      {"reflect", border::reflect},     {"mirror", border::mirror},     {"nearest", border::nearest},
      {"wrap", border::wrap},           {"constant", border::constant}, {"crop", border::crop},
      {"grid-mirror", border::reflect}, {"grid-wrap", border::wrap},    {"grid-constant", border::constant}};
  for (const auto& [known, mode] : modes)
    if (name == known) return mode;
  detail::refuse("the border is '{}', but must be reflect, mirror, nearest, wrap, constant or crop", name);
}

namespace detail {
namespace {

void check_sides(footprint shape, bool is_line, int widest) {
  if (is_line && (shape.width < 1 || shape.width > widest))
    refuse("filter: the window's length is {}, but must be from 1 to {}", shape.width, widest);
  if (std::min(shape.height, shape.width) < 1 || (!is_line && std::max(shape.height, shape.width) > widest))
    refuse("filter: the window is {} x {}, but its sides must be from 1 to {}", shape.height, shape.width,
           widest);
  if (shape.is_disk && (shape.height != shape.width || shape.width % 2 == 0))
    refuse("filter: a disk cannot be {} x {}; make it with footprint::disk", shape.height, shape.width);
}

footprint window_of(const window_filter& filter) { return filter.window; }

footprint window_of(const gaussian_blur& blur) {
  constexpr double sigmas = 4;
  constexpr int widest = max_filter_window / 2;
  if (std::isnan(blur.sigma) || blur.sigma < 0 || blur.sigma > widest / sigmas)
    refuse("filter: sigma is {}, but must be from 0 to {}", blur.sigma, widest / sigmas);
  return footprint::box(2 * static_cast<int>(std::floor(sigmas * blur.sigma + 0.5)) + 1);
}

footprint window_of(const convolution& filter) {
  const dims& shape = filter.weights.shape();
  if (shape.empty() || shape.size() > 2)
    refuse("convolve: the weights have the shape {}, not one or two axes", shape);
  return {shape[0], shape[shape.size() - 1]};
}

}  // namespace

dims window_axes(std::string_view call, const dims& shape, const dims& axes, int count) {
  if (shape.size() < count) refuse("{}: the window has {} axes, but the shape is {}", call, count, shape);
  if (axes.empty()) return dims::counting(shape.size() - count, shape.size());
  if (axes.size() != count) refuse("{}: the window has {} axes, but the axes are {}", call, count, axes);
  check_axes(call, axes, shape);
  return axes;
}

strided over_axes(const strided& array, const dims& axes) {
  return select_axes(array, join(other_axes(axes, array.rank()), axes), array.rank() - axes.size());
}

chunking over_axes(const chunking& chunks, const dims& axes, const dims& reach) {
  chunking result = whole_values(over_axes(chunks.array, axes));
  for (int i = 0; i < axes.size(); ++i) {
    const index_t value_axis = axes[i] - chunks.array.split;
    if (value_axis < 0 || chunks.halo[value_axis] >= reach[i]) continue;
    result.plan[i] = chunks.plan[value_axis];
    result.halo[i] = chunks.halo[value_axis];
  }
  return result;
}

placed_window place_window(const dims& shape, const filter_kind& kind, const dims& axes) {
  const default_float_mode mode;
  if (axes.size() > 2)
    refuse("filter: the axes are {}, but a window spans only one or two; there are no 3-D filters", axes);
  const auto* weighted = std::get_if<convolution>(&kind);
  const bool is_line =
      weighted != nullptr ? weighted->weights.rank() == 1 : axes.size() == 1 || shape.size() == 1;
  const footprint window = std::visit([](const auto& filter) { return window_of(filter); }, kind);
  const auto* filter = std::get_if<window_filter>(&kind);
  check_sides(
      window, is_line,
      filter != nullptr && filter->kind == window_statistic::median ? max_median_window : max_filter_window);
  return {window, window_axes("filter", shape, axes, is_line ? 1 : 2),
          filter != nullptr && filter->kind == window_statistic::mean && !is_line &&
              window.height * window.width > kernels::tiled::most_averaged_bytes};
}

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

}  // namespace detail
}  // namespace tessera
