#include <tessera/sharded/map.hpp>

#include "host/array/filters/window.hpp"
#include "host/array/sharded/moves.hpp"
#include "host/comm/agreement.hpp"
#include "host/comm/group_member.hpp"

namespace tessera::detail {

shards with_halo(const shards& parts, const halo_plan& halo,
                 const std::function<strided(const strided&, const dims&)>& work) {
  index_t reach = 0;
  for (int i = 0; i < halo.axes.size(); ++i)
    if (halo.axes[i] == 0) reach = halo.reach[i];
  return join_shards(parts.ranks, [&] {
    const index_t length = parts.length();
    const bool wraps = halo.mode == border::wrap;
    require_same_on_all_ranks(parts.ranks.member(), {{"the window's reach", std::to_string(reach)},
                                                     {"whether the border wraps", wraps ? "yes" : "no"}});
    const auto widened = [&](int rank) { return widen(held_by(parts, rank), length, reach, halo.mode); };
    const strided wider = fetch(parts, [&](int rank) { return wrapped_runs(widened(rank), length); });
    dims first = dims::filled(wider.rank(), 0);
    first[0] = widened(parts.ranks.rank()).first;
    return records(work(wider, first), {parts.first() - first[0], parts.own.shape[0]});
  });
}

shards apply_filter(const shards& image, dtype type, const filter_kind& kind, const filter_options& options) {
  return together(image.ranks, [&] {
    return with_halo(image, halo_of(image.shape(), kind, options), [&](const strided& wider, const dims&) {
      return apply_filter(chunks_of(wider), type, kind, options);
    });
  });
}

}  // namespace tessera::detail
