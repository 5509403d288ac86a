#include "host/array/sharded/moves.hpp"

#include <algorithm>
#include <cmath>

#include "host/array/views/layout.hpp"
#include "host/comm/group_member.hpp"
#include "kernels/common/arithmetic.hpp"

namespace tessera::detail {
namespace {

index_range overlap(index_range a, index_range b) {
  const index_t first = std::max(a.first, b.first);
  return {first, std::min(a.end(), b.end()) - first};
}

std::vector<parcel> parcels_of(const std::vector<peer_part>& parts, int own_rank, bool for_self) {
  std::vector<parcel> parcels;
  for (const auto& [peer, part] : parts)
    if (part.size() > 0 && (peer == own_rank) == for_self)
      parcels.push_back({peer, part.data, static_cast<std::size_t>(part.size() * part.element_size)});
  return parcels;
}

}  // namespace

strided records(const strided& array, index_range indices) {
  return narrow(array, 0, array.size() == 0 ? 0 : indices.first, indices.count);
}

strided allocate_records(const strided& model, index_t count) {
  return allocate(model.element_size, join({count}, model.shape.from(1)), model.split, model.how);
}

void exchange(const rank_group& ranks, const std::vector<peer_part>& out, const std::vector<peer_part>& in) {
  const int rank = ranks.rank();
  queue on(ranks.how());
  ranks.member().watch(on);
  const std::vector<parcel> staying = parcels_of(out, rank, true);
  const std::vector<parcel> places = parcels_of(in, rank, true);
  for (std::size_t i = 0; i < staying.size(); ++i) on.copy(places[i].data, staying[i].data, staying[i].bytes);
  ranks.member().exchange(on, parcels_of(out, rank, false), parcels_of(in, rank, false));
  on.wait();  // unlike an array's wait, this one notices a failed rank
}

strided fetch(const shards& parts, const std::function<std::vector<index_range>(int rank)>& wanted) {
  const int ranks = parts.ranks.size();
  const std::vector<index_range> own_runs = wanted(parts.ranks.rank());
  const index_range held = held_by(parts, parts.ranks.rank());
  const auto held_part = [&](index_range run) {
    return contiguous(records(parts.own, {run.first - held.first, run.count}));
  };

  // A rank that needs only its own records takes no copy.
  const bool has_all =
      own_runs.size() == 1 && own_runs[0].count > 0 && overlap(own_runs[0], held).count == own_runs[0].count;
  std::vector<peer_part> out;
  for (int peer = 0; peer < ranks; ++peer) {
    if (has_all && peer == parts.ranks.rank()) continue;
    for (const index_range run : wanted(peer))
      if (const index_range common = overlap(run, held); common.count > 0)
        out.push_back({peer, held_part(common)});
  }
  if (has_all) {
    exchange(parts.ranks, out, {});
    return held_part(own_runs[0]);
  }

  index_t length = 0;
  for (const index_range run : own_runs) length += run.count;
  strided result = allocate_records(parts.own, length);
  std::vector<peer_part> in;
  index_t filled = 0;
  for (const index_range run : own_runs)
    for (int peer = 0; peer < ranks; ++peer)
      if (const index_t count = overlap(run, held_by(parts, peer)).count; count > 0)
        in.push_back({peer, records(result, {std::exchange(filled, filled + count), count})});
  exchange(parts.ranks, out, in);
  return result;
}

own_blocks::own_blocks(const shards& parts)
    : length(static_cast<index_t>(std::sqrt(static_cast<double>(parts.length()))) + 1),
      elements(fetch(parts, [&](int rank) {
        const index_range blocks =
            index_range::of(kernels::ceil_div(parts.length(), length), rank, parts.ranks.size());
        const index_t first = std::min(blocks.first * length, parts.length());
        return std::vector{index_range{first, std::min(blocks.end() * length, parts.length()) - first}};
      })) {}

}  // namespace tessera::detail
