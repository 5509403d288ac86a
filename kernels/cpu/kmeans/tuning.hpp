// Choices that change the CPU kernels' speed and never their results. Measured on Zen 5.
#pragma once
#include <algorithm>

#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels::cpu::tuning {

/// Widened rows wait in a block of about this many doubles, which leaves most of L1 free.
inline constexpr int block_values = 2048;

/// A thread claims about this many operations at a time: enough to be worth waking it.
inline constexpr index_t chunk_operations = 1 << 17;

constexpr index_t chunk_of(index_t operations_each) {
  return std::max<index_t>(chunk_operations / operations_each, 1);
}

/// Consecutive tiles are fetched ahead and meet the same centers, so a chunk is as long as balance allows.
constexpr index_t tiles_in_chunk(index_t tiles, index_t products_each, int threads) {
  const index_t longest = std::max(chunk_of(products_each / 16 + 1), tiles / (64 * threads));
  if (tiles <= longest) return longest;
  const index_t chunks = ceil_div(tiles, longest);
  return ceil_div(tiles, chunks < threads ? chunks : round_up(chunks, threads));
}

/// Each thread has a private copy of sums up to this size. Larger sums are locked a cluster at a time.
inline constexpr index_t private_sum_bytes = 256 << 10;

/// For a single pass, direct differences win while k * (columns + 1) is at most this. For more they never do.
inline constexpr index_t direct_work = 160;

/// Transposing rows into panels pays if there are enough rows, a panel fits L2, and k amortises the cost.
constexpr bool panels_win(int rows, int columns, int k) {
  return rows >= 8 && columns <= 2048 && (columns <= 8 || k >= 4);
}

/// Fewer rows than this do not repay rounding the centers.
inline constexpr int fewest_screened_rows = 8;

/// A tile's scores are kept while they fit L2 and are cheap to store, which spares the recheck a product.
constexpr bool keeps_scores(int k, int pairs) { return k <= 2048 && pairs >= 8; }

// ---- Skipping

inline constexpr int probe_tiles = 12;
/// A probe must be a small part of a pass. But it is sure to pay where most centers lie outside the ball, as
/// they do for a group of rows with its own quantizer.
constexpr int fewest_skipping_tiles(int k, index_t outside) { return 2 * outside > k ? 4 : 8 * probe_tiles; }

/// The bounds may take as much memory as the 16-bit copy does, or 80 bytes a row for narrow rows.
constexpr index_t most_bound_bytes(int pairs) { return std::max(4 * pairs + 16, 80); }

/// Returns time(score + bound) / time(score).
constexpr double cost_with_bounds(int pairs) { return 1 + 16.0 / (pairs + 3); }

/// Skipping starts if it is expected to leave less than this fraction of a pass's time.
inline constexpr double skipping_pays_below = 0.6;

/// Estimates next drift / last drift. The first move of the centers is by far the longest.
constexpr double drift_to_come(int passes) { return passes == 1 ? 0.15 : 0.5; }

/// Reordering costs as much as this many passes.
constexpr double passes_to_reorder(int k, int pairs) {
  return (4.0 * pairs + 160) * 32 / ((k + 8.0) * (pairs + 3));
}

}  // namespace tessera::kernels::cpu::tuning
