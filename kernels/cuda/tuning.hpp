// Choices that change the CUDA kernels' speed and never their results.
// All are reasoned from the size of registers and shared memory. None is measured on a GPU yet.
#pragma once
#include <cstddef>

namespace tessera::kernels::cuda::tuning {

/// The kernels that stream over rows.
inline constexpr int block_threads = 256;
inline constexpr int blocks_per_sm = 8;

/// Sums up to this size are gathered in shared memory first, in as many copies as fit.
inline constexpr std::size_t shared_sum_bytes = (32 << 10) + 1024;

/// Sorted rows that one thread adds up before it touches global memory.
inline constexpr int run_length = 64;

/// Rows that a thread of the direct kernel holds, to share each load of a center.
constexpr int direct_rows_per_thread(int columns) { return columns <= 4 ? 4 : 2; }

/// The screen pads a row to 32 columns, so it pays only once a row is wide or has many centers to meet.
constexpr bool direct_wins(int k, int columns) { return columns <= 4 || (columns <= 8 && k <= 64); }

/// Centers in a tile of the screen. Without cp.async, Turing's copies take the wide tile's last registers.
constexpr int tile_centers(int compute_capability, int k) {
  return k <= 64 || compute_capability < 80 ? 64 : 128;
}

/// A block keeps its rows in shared memory if they have at most this many columns.
/// The limits leave room for two blocks a multiprocessor on sm_80 and sm_90, and for one on sm_75.
constexpr int resident_columns(int compute_capability) {
  return compute_capability >= 90 ? 256 : compute_capability >= 80 ? 192 : 128;
}

}  // namespace tessera::kernels::cuda::tuning
