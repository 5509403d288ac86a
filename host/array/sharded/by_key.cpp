// Reduction by key: within each block of items, then across blocks on the rank that owns the key.
#include <algorithm>
#include <limits>

#include <tessera/sharded/items.hpp>

#include "host/array/checks.hpp"
#include "host/array/sharded/moves.hpp"
#include "host/comm/group_member.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;

/// Returns one item for each key of each block, ordered by key and then by block.
strided combine_in_blocks(const strided& items, index_t block_length, const keyed_steps& steps) {
  const array<index_t> keys = steps.keys_of(items);
  const array<index_t> order = tiled::stable_order(keys.raw());
  const array<index_t> starts = tiled::true_indices(tiled::run_boundaries(keys, order, block_length));
  strided totals = allocate_records(items, starts.size() - 1);
  steps.combine(items, {order, starts}, totals);
  return totals;
}

/// Returns how many of its sorted `keys` this rank sends to each rank. The splitters come from a sample.
std::vector<index_t> send_counts(communicator& ranks, const std::vector<index_t>& keys) {
  std::vector<index_t> sample(keys.empty() ? 0 : std::min(ranks.size(), 64));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = keys[i * keys.size() / sample.size()];
  sample = ranks.gather(sample);
  std::ranges::sort(sample);

  std::vector<index_t> counts(ranks.size());
  auto end = keys.end();
  for (int peer = ranks.size() - 1; peer >= 0 && !keys.empty(); --peer) {
    const auto first = peer == 0
                           ? keys.begin()
                           : std::ranges::lower_bound(keys, sample[peer * sample.size() / ranks.size()]);
    counts[peer] = std::exchange(end, first) - first;
  }
  return counts;
}

strided send_to_owners(const rank_group& ranks, const strided& own, const std::vector<index_t>& keys) {
  const std::vector<index_t> counts = ranks.member().gather(send_counts(ranks.member(), keys));
  const auto count = [&](index_t from, index_t to) { return counts[from * ranks.size() + to]; };
  index_t arriving = 0;
  for (int peer = 0; peer < ranks.size(); ++peer) arriving += count(peer, ranks.rank());
  strided arrived = allocate_records(own, arriving);

  std::vector<peer_part> out;
  std::vector<peer_part> in;
  index_range sent = {};
  index_range received = {};
  for (int peer = 0; peer < ranks.size(); ++peer) {
    sent = {sent.end(), count(ranks.rank(), peer)};
    received = {received.end(), count(peer, ranks.rank())};
    out.push_back({peer, records(own, sent)});
    in.push_back({peer, records(arrived, received)});
  }
  exchange(ranks, out, in);
  return arrived;
}

}  // namespace

shards reduce_by_key(const shards& items, const keyed_steps& steps) {
  return join_shards(items.ranks, [&] {
    if (items.own.rank() != 1)
      refuse("reduce_by_key: the shape is {}, but must have one axis", items.shape());
    const own_blocks own(items);
    const strided totals = combine_in_blocks(own.elements, own.length, steps);
    const strided arrived = send_to_owners(items.ranks, totals, steps.keys_of(totals).to_vector());
    return combine_in_blocks(arrived, std::numeric_limits<index_t>::max(), steps);
  });
}

}  // namespace tessera::detail
