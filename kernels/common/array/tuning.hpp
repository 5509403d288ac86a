// The shapes of the pieces that teams work on. They change speed, never results.
// The CPU's were measured on AMD Zen 5. The GPU's are unmeasured, and chosen from shared-memory sizes.
#pragma once
#include <algorithm>

#include <tessera/array/dims.hpp>
#include <tessera/device.hpp>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/filter_jobs.hpp"

namespace tessera::kernels::tiled {

/// A smaller plane is transposed straight from memory to memory.
inline constexpr index_t smallest_staged_plane = 1024;

/// On the CPU a smaller result is worth keeping in the cache.
inline constexpr index_t smallest_streamed_bytes = index_t{16} << 20;

/// A pass over fewer elements runs on one thread.
inline constexpr index_t fewest_parallel_elements = 1 << 15;

inline dims element_piece(const execution& how) {
  return how.device.is_cuda() ? dims{32, 4, 64} : dims{8, 8, 1024};
}

inline dims transpose_piece(const execution& how, int word) {
  if (how.device.is_cuda()) return {word <= 4 ? 64 : 32, word <= 8 ? 64 : 32};
  return {word <= 4 ? 256 : 64, 512 / std::max(word, 2)};
}

/// A piece takes about 32 KiB, so that registers limit occupancy before shared memory does.
inline dims stencil_piece(int rank, index_t element_size) {
  const index_t columns = std::clamp<index_t>(1024 / element_size, 8, 256);
  if (rank <= 2) return dims{32, columns * (rank == 1 ? 32 : 1)}.from(2 - rank);
  return join(dims::filled(rank - 3, 2), {8, 8, columns / 4});
}

/// Under a small window the CPU waits for memory, which streams best in whole rows.
inline dims strip_piece(index_t rows, index_t image_width, index_t element_size) {
  return {rows, std::clamp(image_width, 6144 / element_size, 16384 / element_size)};
}

/// A piece grows with the window, so that its halo stays a bounded fraction of the work.
inline dims pass_piece(const execution& how, const window_shape& window, index_t image_width,
                       index_t total_size) {
  const bool on_gpu = how.device.is_cuda();
  if (!on_gpu && !window.is_disk && window.height <= 9)
    return strip_piece(33 - window.height, image_width, total_size);
  const index_t rows = on_gpu ? 32 : 96;
  const index_t columns = on_gpu ? 64 : 2048 / total_size;
  return {std::clamp<index_t>(window.height, rows, 512),
          std::max<index_t>(columns, std::min(window.width / 32 * 32, 512))};
}

inline dims network_median_piece(const execution& how, index_t image_width, index_t element_size) {
  return how.device.is_cuda() ? dims{32, 64} : strip_piece(16, image_width, element_size);
}

/// Each piece and each of its rows begins by adding up a window's worth of histograms.
inline dims box_median_piece(const window_shape& window) {
  return {std::max(3 * window.height, 64), std::max(8 * window.width, 256)};
}

/// Sorting favours large pieces, and walking the sorted list small ones.
inline dims ranked_median_piece(const execution& how, const window_shape& window) {
  const index_t rows = round_up(window.height + window.height / 2, 16);
  const index_t columns = round_up(window.width + window.width / 2, 32);
  return {how.device.is_cuda() ? std::max<index_t>(rows / 2, 16) : rows, std::min<index_t>(columns, 256)};
}

/// Each column gets a thread. Two blocks fit an H100's multiprocessor up to a radius of about 50.
inline dims histogram_median_piece(const window_shape& window) { return {std::max(window.height, 64), 128}; }

}  // namespace tessera::kernels::tiled
