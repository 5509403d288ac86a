// Choices that change the CPU kernels' speed and never their results. Measured on Zen 5.
#pragma once
#include <algorithm>

#include <tessera/element.hpp>

namespace tessera::kernels::cpu::tuning {

/// Widened rows wait in a block of about this many doubles, which leaves most of L1 free.
inline constexpr int block_values = 2048;

/// A thread claims about this many operations at a time: enough to be worth waking it.
inline constexpr index_t chunk_operations = 1 << 17;

constexpr index_t chunk_of(index_t operations_each) {
  return std::max<index_t>(chunk_operations / operations_each, 1);
}

/// A thread adds to a copy of its own of sums up to this size, and locks a cluster at a time in larger ones.
inline constexpr index_t private_sum_bytes = 256 << 10;

/// Direct differences win while k * (columns + 1) is at most this.
inline constexpr index_t direct_work_many_passes = 16;
inline constexpr index_t direct_work_one_pass = 160;

/// Transposing rows into panels pays if there are enough of them, a panel fits L2, and centers share the
/// cost.
constexpr bool panels_win(int rows, int columns, int k) {
  return rows >= 8 && columns <= 2048 && (columns <= 8 || k >= 4);
}

/// Fewer rows than this do not repay rounding the centers.
inline constexpr int fewest_screened_rows = 8;

}  // namespace tessera::kernels::cpu::tuning
