// The screen for every GPU from Turing on.
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/product.cuh"
#include "kernels/cuda/screen.cuh"

namespace tessera::kernels::cuda {
namespace {

// One block scores 128 consecutive rows against one part of the centers.
template <int Width>
__global__ void __launch_bounds__(product_threads, Width == 64 && ptx::has_async_copies ? 3 : 2)
    screen_mma_kernel(product_operands operands, int k, screen_findings found) {
  extern __shared__ uint4 shared[];
  // Turing copies through registers, which leaves too few for the wide tile.
  constexpr int width = ptx::has_async_copies ? Width : 64;
  const int row_tile = blockIdx.x / found.parts;
  const int part = blockIdx.x % found.parts;

  score_tracker<width, 4> tracker;
  product(product_storage<width>::at(shared), operands, consecutive_rows(operands.rows, row_tile),
          found.share(part, ceil_div(k, width)))
      .sweep([&](const tile_scores<width>& scores, int first_center) { tracker.take(scores, first_center); });
  found.store(row_tile * tile_rows + block_row_of(tracker.own_row()), part, tracker.finish());
}

template <int Width>
void screen(const queue& on, const product_operands& operands, int k, const screen_findings& found) {
  launch(on,
         {index_t{operands.rows.tiles()} * found.parts, product_threads,
          product_storage<Width>::bytes(operands)},
         screen_mma_kernel<Width>, operands, k, found);
}

}  // namespace

void screen_with_mma(const queue& on, const tuning::screen_row& tuned, const product_operands& operands,
                     int k, const screen_findings& found) {
  (tuned.kernel == tuning::screen_kernel::mma_narrow ? screen<64> : screen<128>)(on, operands, k, found);
}

}  // namespace tessera::kernels::cuda
