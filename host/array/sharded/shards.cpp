// Making sharded arrays, and gathering them.
#include <set>

#include <tessera/sharded/items.hpp>

#include "host/array/checks.hpp"
#include "host/array/sharded/moves.hpp"
#include "host/comm/agreement.hpp"
#include "host/comm/group_member.hpp"
#include "kernels/common/random.hpp"

namespace tessera::detail {
namespace {

struct shard_shape {
  dims shape;
  int split;
};

void require_key_axis(const strided& array) {
  if (array.split == 0) refuse("sharded: {} has no key axis to be cut along", describe(array));
}

}  // namespace

shards join_shards(const rank_group& ranks, const std::function<strided()>& make_own) {
  return together(ranks, [&] {
    strided own = transfer(make_own(), ranks.how());
    require_key_axis(own);
    const std::vector<shard_shape> parts =
        ranks.member().gather(std::vector{shard_shape{own.shape, own.split}});
    // A filter that keeps no record forgets their shape, which the other ranks then supply.
    for (const auto& [shape, split] : parts)
      if (own.shape == dims{0}) own = allocate(own.element_size, join({0}, shape.from(1)), split, own.how);
    require_same_on_all_ranks(ranks.member(),
                              {{"the extents after the first", to_string(own.shape.from(1))},
                               {"the number of key axes", std::to_string(own.split)},
                               {"the bytes of an element", std::to_string(own.element_size)}});
    std::vector<index_t> bounds = {0};
    for (const shard_shape& part : parts) bounds.push_back(bounds.back() + part.shape[0]);
    return shards{ranks, own, std::move(bounds)};
  });
}

shards split_evenly(const rank_group& ranks, const strided& whole) {
  return join_shards(ranks, [&] {
    require_key_axis(whole);
    require_same_on_all_ranks(ranks.member(), {{"the shape", to_string(whole.shape)}});
    return records(whole, index_range::of(whole.shape[0], ranks.rank(), ranks.size()));
  });
}

shards generate(const rank_group& ranks, index_t count, index_t item_size,
                const std::function<void(index_t, const strided&)>& fill) {
  return join_shards(ranks, [&] {
    require_same_on_all_ranks(ranks.member(), {{"the count", std::to_string(count)}});
    if (count < 0) refuse("generate: the count is {}, but must not be negative", count);
    const index_range own = index_range::of(count, ranks.rank(), ranks.size());
    strided items = allocate(item_size, {own.count}, 1, ranks.how());
    fill(own.first, items);
    return items;
  });
}

strided gather_all(const shards& parts, const execution& to) {
  return together(parts.ranks, [&] {
    return transfer(fetch(parts, [&](int) { return std::vector{index_range{0, parts.length()}}; }), to);
  });
}

// Every rank runs Floyd's sampling algorithm (Bentley and Floyd, 1987) with the same draws.
shards sample(const shards& parts, index_t count, std::uint64_t seed) {
  return join_shards(parts.ranks, [&] {
    require_same_on_all_ranks(parts.ranks.member(),
                              {{"the count", std::to_string(count)}, {"the seed", std::to_string(seed)}});
    if (count < 0) refuse("sample: the count is {}, but must not be negative", count);
    const kernels::random_stream random = kernels::random_stream{seed}.branch(0);
    std::set<index_t> drawn;
    for (index_t last = std::max<index_t>(parts.length() - count, 0); last < parts.length(); ++last)
      if (!drawn.insert(static_cast<index_t>(random.bits(last) % (last + 1))).second) drawn.insert(last);

    const index_range held = held_by(parts, parts.ranks.rank());
    index_list own(drawn.lower_bound(held.first), drawn.lower_bound(held.end()));
    for (index_t& index : own) index -= held.first;
    return own.empty() ? records(parts.own, {0, 0}) : slice(parts.own, std::vector<selector>{own});
  });
}

}  // namespace tessera::detail
