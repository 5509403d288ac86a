#include "kernels/cuda/kmeans/self_test.cuh"

#include "kernels/common/random.hpp"
#include "kernels/cuda/kmeans/launch.cuh"

namespace tessera::kernels::cuda {
namespace {

// One block takes five bands through five tiles of centers, so both rings wrap. The last band is short.
constexpr int row_tiles = 9;
constexpr int center_tiles = 5;
constexpr int rows = row_tiles * tile_rows;
constexpr int centers = center_tiles * tile_rows;

constexpr int most_slabs = 10;
static_assert(std::ranges::all_of(tuning::screen_rows, [](const tuning::screen_row& row) {
  return row.resident_columns / slab_columns + 2 <= most_slabs;
}));

/// What one kernel reads and writes beside the vectors. Its bands have one tile of rows or two.
struct trial {
  int results[screen_results::fields * rows];
  float lower_bounds[row_tiles][center_tiles];
  int lists[row_tiles][center_tiles];
  int lengths[row_tiles];
};

struct alignas(256) test_memory {
  std::byte row_bytes[rounded_vectors::bytes_for(rows, most_slabs* slab_columns)];
  std::byte center_bytes[rounded_vectors::bytes_for(centers, most_slabs* slab_columns)];
  trial plain;
  trial tested;
  float cutoffs[rows];
  int differences;
};

// The memory belongs to the module, so the test takes nothing from the caller's budget or allocator.
__device__ test_memory memory;

// A thread fills a vector with integers from -8 to 7, whose scores are exact in float32.
__global__ void fill_kernel(rounded_vectors out, random_stream random) {
  const auto vector = static_cast<int>(grid_thread());
  int squared_norm = 0;
  for (int chunk = 0; chunk < out.slabs * slab::chunks; ++chunk) {
    const std::uint64_t bits = random.bits(index_t{chunk} * out.count + vector);
    unsigned pairs[4] = {};
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      const int value = static_cast<int>(bits >> 4 * j & 15) - 8;
      pairs[j / 2] |= unsigned{__half_as_ushort(__int2half_rn(value))} << j % 2 * 16;
      squared_norm += value * value;
    }
    out.chunk(vector, chunk) = {pairs[0], pairs[1], pairs[2], pairs[3]};
  }
  out.half_norms[vector] = static_cast<float>(squared_norm) / 2;
}

// A block takes a band, and a thread a tile. Each pair of tiles of rows meets the centers in another order.
__global__ void list_tiles_kernel() {
  const unsigned band = blockIdx.x;
  const unsigned listed = threadIdx.x;
  memory.plain.lists[band][listed] = static_cast<int>((listed + band / 2) % center_tiles);
  memory.tested.lists[band][listed] = static_cast<int>((listed + band) % center_tiles);
  memory.plain.lower_bounds[band][listed] = memory.tested.lower_bounds[band][listed] = HUGE_VALF;
  if (listed == 0) memory.plain.lengths[band] = memory.tested.lengths[band] = center_tiles;
}

// A thread compares one row, and the first few threads of each block a lower bound too.
__global__ void compare_kernel(screen_results plain, screen_results tested) {
  const auto row = static_cast<int>(grid_thread());
  const two_lowest expected = plain.among_all(row);
  const two_lowest found = tested.among_all(row);
  bool same = found.best == expected.best && found.second == expected.second &&
              (found.where == expected.where || found.best == found.second);
  if (const unsigned tile = threadIdx.x; tile < center_tiles) {
    const int first = static_cast<int>(blockIdx.x) / 2 * 2;
    same &= memory.tested.lower_bounds[first / 2][tile] ==
            fminf(memory.plain.lower_bounds[first][tile],
                  memory.plain.lower_bounds[min(first + 1, row_tiles - 1)][tile]);
  }
  if (!same) atomicAdd(&memory.differences, 1);
}

}  // namespace

bool passes_self_test(device gpu, screen_function* kernel, const tuning::screen_row& tuned, int slabs) {
  // The test has a stream of its own, so that it does not wait for the caller's work.
  const std::shared_ptr<CUstream_st> stream = gpu::make_stream();
  const queue on({.device = gpu, .stream = stream.get()});
  test_memory* own = nullptr;
  gpu::check(cudaGetSymbolAddress(reinterpret_cast<void**>(&own), memory), "loading the self-test");

  const int columns = slabs * slab_columns;
  const product_operands operands{{own->row_bytes, rows, columns},
                                  {own->center_bytes, centers, columns},
                                  columns <= tuned.resident_columns};
  launch(on, {row_tiles, tile_rows}, fill_kernel, operands.rows, random_stream{1});
  launch(on, {center_tiles, tile_rows}, fill_kernel, operands.centers, random_stream{2});
  launch(on, {row_tiles, center_tiles}, list_tiles_kernel);
  on.fill(&own->differences, 0, sizeof(int));

  for (const bool skips : {false, true}) {
    const auto run = [&](screen_function* screen, trial* with, int band_rows) {
      const screen_results found{with->results, rows, 1};
      on.fill(with->results, 0xff, sizeof with->results);  // a kernel that writes nothing must fail
      const tile_lower_bounds lower_bounds{with->lower_bounds[0], with->lists[0], with->lengths,
                                           own->cutoffs,          center_tiles,   band_rows};
      screen(on, tuned, {operands, centers, skips ? lower_bounds : tile_lower_bounds{}, found, 1});
      return found;
    };
    launch(on, {row_tiles, tile_rows}, compare_kernel, run(screen_with_mma, &own->plain, tile_rows),
           run(kernel, &own->tested, band_rows_of(tuned.kernel)));
  }
  return on.download(&own->differences, 1).front() == 0;
}

}  // namespace tessera::kernels::cuda
