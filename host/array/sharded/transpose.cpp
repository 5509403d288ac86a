#include <algorithm>

#include "host/array/sharded/moves.hpp"
#include "host/array/views/layout.hpp"
#include "host/comm/agreement.hpp"
#include "host/comm/group_member.hpp"

namespace tessera::detail {
namespace {

/// An all-to-all: each rank permutes its part, sends each peer that peer's range of the new first axis, and
/// joins what it receives along the old one.
shards rearrange(const shards& parts, const std::function<strided(const strided&)>& permute) {
  const rank_group& ranks = parts.ranks;
  return join_shards(ranks, [&] {
    strided numbered = parts.own;  // strides move with their axes, so numbers in their place show the order
    numbered.strides = dims::counting(0, numbered.rank());
    const dims order = permute(numbered).strides;
    require_same_on_all_ranks(ranks.member(), {{"the order of the axes", to_string(order)}});
    if (order[0] == 0) return permute(parts.own);

    const strided permuted = contiguous(permute(parts.own));
    const auto old_first = static_cast<int>(std::ranges::find(order, 0) - order.begin());
    dims shape = parts.shape().select(order);
    shape[0] = index_range::of(shape[0], ranks.rank(), ranks.size()).count;
    strided result = allocate(permuted.element_size, shape, permuted.split, permuted.how);

    std::vector<peer_part> out;
    std::vector<peer_part> in;
    for (int peer = 0; peer < ranks.size(); ++peer) {
      shape[old_first] = held_by(parts, peer).count;
      out.push_back({peer, records(permuted, index_range::of(permuted.shape[0], peer, ranks.size()))});
      in.push_back({peer, allocate(permuted.element_size, shape, permuted.split, permuted.how)});
    }
    exchange(ranks, out, in);
    for (const auto& [peer, part] : in)
      if (part.size() > 0) assign(narrow(result, old_first, parts.bounds[peer], part.shape[old_first]), part);
    return result;
  });
}

}  // namespace

shards transpose(const shards& parts, const dims& order) {
  return rearrange(parts, [&](const strided& own) { return transpose(own, order); });
}

shards swap(const shards& parts, const dims& key_axes, const dims& value_axes) {
  return rearrange(parts, [&](const strided& own) { return swap(own, key_axes, value_axes); });
}

}  // namespace tessera::detail
