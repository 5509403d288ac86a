#include <algorithm>
#include <cmath>

#include <tessera/sharded/map.hpp>

#include "host/comm/agreement.hpp"
#include "host/comm/membership.hpp"
#include "host/sharded/moves.hpp"

namespace tessera::detail {
namespace {

/// At least as far as the filter looks along any axis.
index_t reach_of(const filter_kind& kind) {
  if (const auto* filter = std::get_if<window_filter>(&kind))
    return std::max(filter->window.height, filter->window.width) / 2;
  if (const auto* blur = std::get_if<gaussian_blur>(&kind))
    return static_cast<index_t>(std::fmin(std::fmax(4 * blur->sigma + 1, 0), max_filter_window));
  index_t widest = 0;
  for (const index_t extent : std::get<convolution>(kind).weights.shape()) widest = std::max(widest, extent);
  return widest / 2;
}

}  // namespace

// Under every mode but `wrap`, the array's ends are ends of a widened part too, so `work` treats them
// rightly.
shards with_halo(const shards& parts, index_t reach, border mode,
                 const std::function<strided(const strided&)>& work) {
  return join_shards(parts.ranks, [&] {
    const index_t length = parts.length();
    const bool wraps = mode == border::wrap;
    agree(parts.ranks.member(), {{"the window's reach", std::to_string(reach)},
                                 {"whether the border wraps", wraps ? "yes" : "no"}});
    const auto widened = [&](int rank) -> share {
      const share held = held_by(parts, rank);
      if (held.count == 0 || reach <= 0) return held;
      if (reach >= length) return {0, length};
      if (wraps) return {held.first - reach, held.count + 2 * reach};
      const index_t first = std::max<index_t>(held.first - reach, 0);
      return {first, std::min(held.end() + reach, length) - first};
    };
    const strided wider = fetch(parts, [&](int rank) {
      std::vector<share> runs;
      for (share rest = widened(rank); rest.count > 0;) {
        const index_t first = (rest.first + length) % length;
        const index_t count = runs.emplace_back(share{first, std::min(rest.count, length - first)}).count;
        rest = {rest.first + count, rest.count - count};
      }
      return runs;
    });
    return records(work(wider), {parts.first() - widened(parts.ranks.rank()).first, parts.own.shape[0]});
  });
}

shards apply_filter(const shards& image, dtype type, const filter_kind& kind, const filter_options& options) {
  const bool crosses_ranks = options.axes.empty() ? image.own.rank() <= 2 : options.axes.contains(0);
  return together(image.ranks, [&] {
    return with_halo(image, crosses_ranks ? reach_of(kind) : 0, options.border, [&](const strided& wider) {
      return apply_filter(chunks_of(wider), type, kind, options);
    });
  });
}

}  // namespace tessera::detail
