#include "host/array/halo.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::detail {

index_t reach_of(const filter_kind& kind) {
  if (const auto* filter = std::get_if<window_filter>(&kind))
    return std::max(filter->window.height, filter->window.width) / 2;
  if (const auto* blur = std::get_if<gaussian_blur>(&kind))
    return static_cast<index_t>(std::fmin(std::fmax(4 * blur->sigma + 1, 0), max_filter_window));
  index_t widest = 0;
  for (const index_t extent : std::get<convolution>(kind).weights.shape()) widest = std::max(widest, extent);
  return widest / 2;
}

share widen(share part, index_t length, index_t reach, border mode) {
  if (part.count == 0 || reach <= 0) return part;
  if (reach >= length) return {0, length};
  if (mode == border::wrap) {
    const share around = {part.first - reach, part.count + 2 * reach};
    return around.count < length ? around : share{0, length};
  }
  const index_t first = std::max<index_t>(part.first - reach, 0);
  return {first, std::min(part.end() + reach, length) - first};
}

std::vector<share> wrapped_runs(share wide, index_t length) {
  std::vector<share> runs;
  for (share rest = wide; rest.count > 0;) {
    const index_t first = (rest.first + length) % length;
    const index_t count = runs.emplace_back(share{first, std::min(rest.count, length - first)}).count;
    rest = {rest.first + count, rest.count - count};
  }
  return runs;
}

}  // namespace tessera::detail
