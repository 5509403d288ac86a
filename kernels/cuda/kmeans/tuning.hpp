// Choices that change the CUDA kernels' speed and never their results.
// All are reasoned from the size of registers, shared memory and L2. None is measured on a GPU yet:
// `gpu_sweep` times every row.
#pragma once
#include <algorithm>
#include <climits>
#include <cstddef>
#include <string_view>

namespace tessera::kernels::cuda::tuning {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
inline constexpr bool on_blackwell = true;
#else
inline constexpr bool on_blackwell = false;
#endif

/// The kernels that stream over rows have blocks of this size.
inline constexpr int block_threads = 256;

/// Sums up to this size are gathered in shared memory first, in as many copies as fit.
inline constexpr std::size_t shared_sum_bytes = (32 << 10) + 1024;

/// One thread adds up this many sorted rows before it touches global memory.
inline constexpr int run_length = 64;

/// A thread of the direct kernel holds this many rows, which share each load of a center.
constexpr int direct_rows_per_thread(int columns) { return columns <= 4 ? 4 : 2; }

/// The screen pads a row to 32 columns, so it pays only once a row is wide or has many centers to meet.
constexpr bool direct_wins(int k, int columns) { return columns <= 4 || (columns <= 8 && k <= 64); }

/// Wide rows are read again for each tile of centers. So that the rows in use fit L2, several blocks share
/// them, each with a part of the centers. The memory plan counts on no more parts than this gives.
inline constexpr int columns_per_part = 256;

/// A block certifies this many rows. Its undecided rows stay together, so they need the same tiles of
/// centers.
inline constexpr int certify_threads = 1024;

// ---- Skipping

enum class skipping {
  automatic,
  eager,  ///< as if reordering and listing cost nothing, so that small problems skip too
  never,
};

/// Skipping is tried if most of `probe_rows` rows have |x - center|^2 <= clustered_below * |x - offset|^2.
inline constexpr int probe_rows = 64;
inline constexpr double clustered_below = 0.6;

/// Reordering costs as much as this many passes. The terms, in multiply-adds, are the rounding and sorting of
/// each row, and about 40 small launches. Below 96 columns, comparisons set the time of a pass.
constexpr double passes_to_reorder(double rows, double k, int pitch) {
  return (rows * (1200.0 * pitch + 30'000) + 6e10) / (rows * k * std::max(pitch, 96));
}
inline constexpr double most_passes_to_reorder = 3;

/// Listing a pass's products reads each row once more, which costs this fraction of a pass.
constexpr double passes_to_list(double k, int pitch) {
  return (240.0 * pitch + 5000) / (k * std::max(pitch, 96));
}

/// Skipping must save this fraction of the products, to repay the listing and 15% more on each score.
constexpr double skipping_pays_from(double listing) { return (0.15 + listing) / 1.15; }

/// In its trial, skipping is judged as if drifts were shorter by this factor.
inline constexpr float drift_to_come = 0.25F;

// ---- The screen

enum class screen_kernel {
  mma_narrow,  ///< mma.sync, 64 centers at a time
  mma_wide,    ///< mma.sync, 128 centers at a time
  wgmma,       ///< Hopper's bulk copies and wgmma, 128 centers at a time
};

/// The reference distance checks this many rows of a fit's last labelling by wgmma.
inline constexpr int spot_check_rows = 256;

/// The automatic choice depends on these.
struct screen_problem {
  int sm;
  int shared_kib;  ///< of a multiprocessor
  int k;
  int columns;
};

struct screen_row {
  std::string_view name;
  int min_sm = 0;
  int max_sm = INT_MAX;

  // These steer only the automatic choice: any row is right for any shape.
  bool automatic = false;  ///< if not, it runs only when it is named
  int min_shared_kib = 64;
  int max_k = INT_MAX;
  int max_columns = INT_MAX;

  screen_kernel kernel;
  /// A block keeps its rows in shared memory if they have at most this many columns.
  int resident_columns;
  int max_parts = 16;  ///< see `columns_per_part`
  /// The columns that wgmma multiplies between two barriers, if the rows are resident: 64 or 128.
  int stage_columns = 128;

  constexpr bool runs_on(int sm) const { return min_sm <= sm && sm <= max_sm; }
  constexpr bool suits(const screen_problem& problem) const {
    return automatic && runs_on(problem.sm) && problem.shared_kib >= min_shared_kib && problem.k <= max_k &&
           problem.columns <= max_columns;
  }
};

// The first row that suits a problem wins. With mma.sync, one block's comparisons overlap only another's
// products, so each such row leaves room for two. Without cp.async, Turing lacks registers for the wide tile.
// clang-format off
inline constexpr screen_row screen_rows[] = {
    {.name = "narrow", .automatic = true, .min_shared_kib = 100, .max_k = 64,
     .kernel = screen_kernel::mma_narrow, .resident_columns = 128},
    {.name = "wgmma", .min_sm = 90, .max_sm = 90, .automatic = true,
     .kernel = screen_kernel::wgmma, .resident_columns = 256},
    {.name = "wide", .min_sm = 90, .automatic = true, .min_shared_kib = 228,
     .kernel = screen_kernel::mma_wide, .resident_columns = 256},
    {.name = "ampere", .min_sm = 80, .automatic = true, .min_shared_kib = 164,
     .kernel = screen_kernel::mma_wide, .resident_columns = 192},
    {.name = "ada", .min_sm = 80, .automatic = true, .min_shared_kib = 100, .max_columns = 64,
     .kernel = screen_kernel::mma_wide, .resident_columns = 64},
    {.name = "ada-narrow", .min_sm = 80, .automatic = true, .min_shared_kib = 100,
     .kernel = screen_kernel::mma_narrow, .resident_columns = 128},
    {.name = "turing", .max_sm = 75, .automatic = true,
     .kernel = screen_kernel::mma_narrow, .resident_columns = 64},

    // These rows are alternatives for `gpu_sweep` to time.
    {.name = "wgmma-short-stages", .min_sm = 90, .max_sm = 90,
     .kernel = screen_kernel::wgmma, .resident_columns = 256, .stage_columns = 64},
    {.name = "wgmma-one-part", .min_sm = 90, .max_sm = 90,
     .kernel = screen_kernel::wgmma, .resident_columns = 256, .max_parts = 1},
    {.name = "wide-one-part", .min_sm = 80,
     .kernel = screen_kernel::mma_wide, .resident_columns = 192, .max_parts = 1},
};
// clang-format on

screen_problem problem_on(int gpu, int k, int columns);

/// Returns the first automatic row that suits the problem and does not use wgmma.
const screen_row& plain_screen_row(const screen_problem& problem);

// A tuning is written ROW, ROW:eager or ROW:never, where an empty ROW is the automatic one. These throw
// `input_error` for a part that does not exist, or that the GPU cannot run.
constexpr std::string_view row_name_in(std::string_view tuning) { return tuning.substr(0, tuning.find(':')); }
const screen_row& choose_screen_row(std::string_view tuning, const screen_problem& problem);
skipping choose_skipping(std::string_view tuning);

}  // namespace tessera::kernels::cuda::tuning
