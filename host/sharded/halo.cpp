#include <tessera/sharded/map.hpp>

#include "host/array/halo.hpp"
#include "host/comm/agreement.hpp"
#include "host/comm/membership.hpp"
#include "host/sharded/moves.hpp"

namespace tessera::detail {

shards with_halo(const shards& parts, index_t reach, border mode,
                 const std::function<strided(const strided&)>& work) {
  return join_shards(parts.ranks, [&] {
    const index_t length = parts.length();
    const bool wraps = mode == border::wrap;
    agree(parts.ranks.member(), {{"the window's reach", std::to_string(reach)},
                                 {"whether the border wraps", wraps ? "yes" : "no"}});
    const auto widened = [&](int rank) { return widen(held_by(parts, rank), length, reach, mode); };
    const strided wider = fetch(parts, [&](int rank) { return wrapped_runs(widened(rank), length); });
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
