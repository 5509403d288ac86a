#include "host/array/filters/filter_window.hpp"

#include <algorithm>
#include <cmath>

#include "host/array/checks.hpp"
#include "host/array/filters/neighbourhood.hpp"
#include "host/runtime/float_mode.hpp"
#include "kernels/common/array/filter_jobs.hpp"

namespace tessera::detail {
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

}  // namespace tessera::detail
