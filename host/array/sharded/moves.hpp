// Moving parts of arrays between ranks. Every function runs inside `rank_group::together`.
#pragma once
#include <optional>

#include <tessera/sharded/sharded.hpp>

#include "host/runtime/index_range.hpp"

namespace tessera::detail {

/// Runs `work` as one collective call, and returns its result.
template <class Work>
auto together(const rank_group& ranks, const Work& work) {
  std::optional<decltype(work())> result;
  ranks.together([&] { result = work(); });
  return *std::move(result);
}

inline index_range held_by(const shards& parts, int rank) {
  return {parts.bounds[rank], parts.bounds[rank + 1] - parts.bounds[rank]};
}

/// Returns a view of a range of the first axis.
strided records(const strided& array, index_range indices);
/// Returns an uninitialised array like `model`, with `count` records.
strided allocate_records(const strided& model, index_t count);

struct peer_part {
  int peer;
  strided part;  ///< contiguous
};

/// Fills `in` from the other ranks' `out` and this one's, in order, and waits.
void exchange(const rank_group& ranks, const std::vector<peer_part>& out, const std::vector<peer_part>& in);

/// Collects the ranges `wanted(own rank)` of the first axis. `wanted` must be the same on all ranks.
strided fetch(const shards& parts, const std::function<std::vector<index_range>(int rank)>& wanted);

/// This rank's even part of the blocks in which the first axis is reduced. Only the last may be short.
struct own_blocks {
  explicit own_blocks(const shards& parts);

  index_t length;  ///< of a block
  strided elements;
};

}  // namespace tessera::detail
