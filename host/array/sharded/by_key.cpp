// Reduction by key: within each block of items, then across blocks on the rank that owns the key.
#include <algorithm>
#include <limits>
#include <numeric>

#include <tessera/sharded/items.hpp>

#include "host/array/checks.hpp"
#include "host/array/sharded/moves.hpp"
#include "host/comm/group_member.hpp"

namespace tessera::detail {
namespace {

struct keyed_items {
  strided items;
  std::vector<index_t> keys;  ///< rising
};

/// One item for each key of each block, ordered by key and then by block.
keyed_items combine_in_blocks(const strided& items, index_t block_length, const keyed_steps& steps) {
  const std::vector<index_t> keys = steps.keys_of(items).to_vector();
  std::vector<index_t> order(keys.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](index_t item) { return keys[item]; });

  const auto run_of = [&](index_t at) { return std::pair(keys[order[at]], order[at] / block_length); };
  std::vector<index_t> starts;
  std::vector<index_t> run_keys;
  for (index_t at = 0; at < std::ssize(order); ++at) {
    if (at > 0 && run_of(at) == run_of(at - 1)) continue;
    starts.push_back(at);
    run_keys.push_back(keys[order[at]]);
  }
  starts.push_back(std::ssize(order));

  const auto upload = [&](const std::vector<index_t>& values) {
    return array<index_t>::from(values, {std::ssize(values)}, items.how);
  };
  const strided totals = allocate_records(items, std::ssize(run_keys));
  steps.combine(items, {upload(order), upload(starts)}, totals);
  return {totals, std::move(run_keys)};
}

/// How many of its rising `keys` this rank sends to each. The ranks' ranges of keys come from a sample of
/// all.
std::vector<index_t> deal_out(communicator& ranks, const std::vector<index_t>& keys) {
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

strided send_to_owners(const rank_group& ranks, const keyed_items& own) {
  const std::vector<index_t> counts = ranks.member().gather(deal_out(ranks.member(), own.keys));
  const auto count = [&](index_t from, index_t to) { return counts[from * ranks.size() + to]; };
  index_t arriving = 0;
  for (int peer = 0; peer < ranks.size(); ++peer) arriving += count(peer, ranks.rank());
  strided arrived = allocate_records(own.items, arriving);

  std::vector<addressed> out;
  std::vector<addressed> in;
  index_range sent = {};
  index_range received = {};
  for (int peer = 0; peer < ranks.size(); ++peer) {
    sent = {sent.end(), count(ranks.rank(), peer)};
    received = {received.end(), count(peer, ranks.rank())};
    out.push_back({peer, records(own.items, sent)});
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
    const strided arrived = send_to_owners(items.ranks, combine_in_blocks(own.elements, own.length, steps));
    return combine_in_blocks(arrived, std::numeric_limits<index_t>::max(), steps).items;
  });
}

}  // namespace tessera::detail
