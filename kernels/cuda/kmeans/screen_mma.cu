// The screen for every GPU from Turing on.
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/product.cuh"
#include "kernels/cuda/kmeans/screen.cuh"

namespace tessera::kernels::cuda {
namespace {

/// Returns whether two blocks fit a multiprocessor, for every GPU and width that a tuning row is chosen for.
constexpr bool holds_two_blocks(const tuning::screen_row& row) {
  if (!row.automatic || row.kernel == tuning::screen_kernel::wgmma) return true;
  const auto bytes = [&](bool resident) {
    const int slabs = row.resident_columns / slab_columns;
    return row.kernel == tuning::screen_kernel::mma_narrow ? product_bytes<64>(row, slabs, resident)
                                                           : product_bytes<128>(row, slabs, resident);
  };
  constexpr std::size_t reserved_by_cuda = 1024;
  const std::size_t most = std::max(bytes(true), bytes(row.max_columns <= row.resident_columns));
  return 2 * (most + reserved_by_cuda) <= row.min_shared_kib * std::size_t{1024};
}
static_assert(std::ranges::all_of(tuning::screen_rows, holds_two_blocks));

// One block scores 128 consecutive rows against one part of the centers.
template <int Width, bool Resident, bool Skips>
__global__ void __launch_bounds__(product_threads, Width == 64 && ptx::has_async_copies ? 3 : 2)
    screen_mma_kernel(const __grid_constant__ screen_work work) {
  extern __shared__ uint4 slabs[];
  // Turing copies through registers, which leaves too few for the wide tile.
  constexpr int width = ptx::has_async_copies ? Width : 64;
  const int band = blockIdx.x / work.found.parts;
  const int part = blockIdx.x % work.found.parts;
  const tile_range tiles = work.found.tiles_of(part, work.bounds.wanted<width, Skips>(band, work.k));
  if (Skips && tiles.begin == tiles.end) return work.found.store(band * tile_rows + threadIdx.x, part, {});
  const auto place_of = [&](int r) { return band * tile_rows + block_row_of(r); };

  score_tracker<width, 4> tracker;
  product<width, Resident, consecutive_rows>(product_storage<width>::at(slabs), work.operands,
                                             consecutive_rows(work.operands.rows, band), tiles)
      .sweep([&](const tile_scores<width>& scores, int first_center) {
        const lane_minima lowest = tracker.take(scores, first_center);
        if constexpr (Skips)
          work.bounds.renew(band, tiles.list.tile(first_center / tile_rows), lowest, place_of);
      });
  work.found.store(place_of(tracker.own_row()), part, tracker.finish());
}

template <int Width, bool Resident>
auto* kernel_for(bool skips) {
  return skips ? screen_mma_kernel<Width, Resident, true> : screen_mma_kernel<Width, Resident, false>;
}

template <int Width>
void screen(const queue& on, const tuning::screen_row& tuned, const screen_work& work) {
  launch(
      on,
      {index_t{work.operands.rows.tiles()} * work.found.parts, product_threads,
       product_bytes<Width>(tuned, work.operands.rows.slabs, work.operands.rows_resident)},
      (work.operands.rows_resident ? kernel_for<Width, true> : kernel_for<Width, false>)(work.bounds.skips()),
      work);
}

}  // namespace

void screen_with_mma(const queue& on, const tuning::screen_row& tuned, const screen_work& work) {
  (tuned.kernel == tuning::screen_kernel::mma_narrow ? screen<64> : screen<128>)(on, tuned, work);
}

}  // namespace tessera::kernels::cuda
