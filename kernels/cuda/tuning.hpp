// Choices that change the CUDA kernels' speed and never their results.
// All are reasoned from the size of registers, shared memory and L2. None is measured on a GPU yet:
// `gpu_sweep` times every row.
#pragma once
#include <climits>
#include <cstddef>
#include <string_view>

namespace tessera::kernels::cuda::tuning {

/// The kernels that stream over rows.
inline constexpr int block_threads = 256;

/// Sums up to this size are gathered in shared memory first, in as many copies as fit.
inline constexpr std::size_t shared_sum_bytes = (32 << 10) + 1024;

/// Sorted rows that one thread adds up before it touches global memory.
inline constexpr int run_length = 64;

/// Rows that a thread of the direct kernel holds, to share each load of a center.
constexpr int direct_rows_per_thread(int columns) { return columns <= 4 ? 4 : 2; }

/// The screen pads a row to 32 columns, so it pays only once a row is wide or has many centers to meet.
constexpr bool direct_wins(int k, int columns) { return columns <= 4 || (columns <= 8 && k <= 64); }

/// Wide rows are read again for each tile of centers. So that the rows in use fit L2, several blocks share
/// them, each with a part of the centers. The memory plan counts on no more parts than this gives.
inline constexpr int columns_per_part = 256;

enum class screen_kernel {
  mma_narrow,  ///< mma.sync, 64 centers at a time
  mma_wide,    ///< mma.sync, 128 centers at a time
  wgmma,       ///< Hopper's bulk copies and wgmma, 128 centers at a time
};

struct screen_row {
  std::string_view name;
  bool automatic = false;  ///< if not, it runs only when it is named
  int min_sm = 0;
  int max_sm = INT_MAX;
  int max_k = INT_MAX;  ///< for the automatic choice: any row is right for any shape

  screen_kernel kernel;
  /// A block keeps its rows in shared memory if they have at most this many columns.
  int resident_columns;
  int max_parts = 16;  ///< see `columns_per_part`
  /// The columns that wgmma multiplies between two barriers, if the rows are resident: 64 or 128.
  int stage_columns = 128;

  constexpr bool runs_on(int sm) const { return min_sm <= sm && sm <= max_sm; }
};

// The first automatic row that admits the GPU and k wins. mma.sync's resident rows leave room for two blocks
// a multiprocessor on sm_80 and sm_90. Without cp.async, Turing lacks the registers for the wide tile.
// clang-format off
inline constexpr screen_row screen_rows[] = {
    {.name = "narrow", .automatic = true, .max_k = 64,
     .kernel = screen_kernel::mma_narrow, .resident_columns = 128},
    // Make this one automatic once scripts/gpu-check has passed on an H100: only a GPU can test its fences.
    {.name = "wgmma", .automatic = false, .min_sm = 90, .max_sm = 90,
     .kernel = screen_kernel::wgmma, .resident_columns = 256},
    {.name = "wide", .automatic = true, .min_sm = 90,
     .kernel = screen_kernel::mma_wide, .resident_columns = 256},
    {.name = "ampere", .automatic = true, .min_sm = 80,
     .kernel = screen_kernel::mma_wide, .resident_columns = 192},
    {.name = "turing", .automatic = true, .max_sm = 75,
     .kernel = screen_kernel::mma_narrow, .resident_columns = 128},

    // Rivals for the sweep.
    {.name = "wgmma-short-stages", .min_sm = 90, .max_sm = 90,
     .kernel = screen_kernel::wgmma, .resident_columns = 256, .stage_columns = 64},
    {.name = "wgmma-one-part", .min_sm = 90, .max_sm = 90,
     .kernel = screen_kernel::wgmma, .resident_columns = 256, .max_parts = 1},
    {.name = "wide-one-part", .min_sm = 80,
     .kernel = screen_kernel::mma_wide, .resident_columns = 192, .max_parts = 1},
};
// clang-format on

/// The row called `name`, or the automatic one if that is empty. Throws `input_error` if the GPU has none.
const screen_row& choose_screen_row(std::string_view name, int sm, int k);

}  // namespace tessera::kernels::cuda::tuning
