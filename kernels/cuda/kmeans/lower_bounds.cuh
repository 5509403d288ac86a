// Exact skipping of whole products, as the kernels of a pass see it.
//
// Rows and centers are ordered so that a tile holds neighbours. A band is the tile or two of rows that a
// block of the screen takes. A row's reach bounds its true distance to its own center from above. For each
// band and each tile of centers there is a gap, and while that is above zero,
//
//     the true distance from any of the band's rows to any of the tile's centers > the row's reach + the gap
//
// so none of those centers can be the nearest, or tie with it. Before a pass, each gap shrinks by the
// farthest drift among the tile's centers and by the most that a reach has grown, and the tiles that are left
// without one are listed. The screen scores those alone, and takes new gaps from their scores.
//
// All of these are distances in the frame.
#pragma once
#include "kernels/cuda/kmeans/ptx.cuh"
#include "kernels/cuda/kmeans/two_lowest.cuh"

namespace tessera::kernels::cuda {

struct tile_lower_bounds {
  float* values = nullptr;  ///< [bands][center_tiles]; null while skipping is off
  int* lists;               ///< [bands][center_tiles]: the tiles to score, in any order
  int* lengths;             ///< [bands]
  /// For each place of a row, the computed distance from which on a true one is beyond its reach.
  float* cutoffs;
  int center_tiles;
  int band_rows;

  TESSERA_HOST_DEVICE bool skips() const { return values != nullptr; }
  __device__ float* of(int band) const { return values + index_t{band} * center_tiles; }
  __device__ int* list(int band) const { return lists + index_t{band} * center_tiles; }

  /// What a band has to meet, of `k` centers in tiles of `Width`.
  template <int Width, bool Skips>
  __device__ tile_range wanted(int band, int k) const {
    if constexpr (Skips) return {0, lengths[band] * (tile_rows / Width), {list(band)}};
    return {0, ceil_div(k, Width)};
  }

  /// Narrows a listed tile's gap, which starts infinite, to what the warp's scores allow. A lane's row r is
  /// at `place_of(r)`.
  template <class PlaceOf>
  __device__ void renew(int band, int tile, const lane_minima& lowest, PlaceOf place_of) const {
    constexpr float below_root_two = 1.414212F;  // by more than the root's error
    float lower_bound = HUGE_VALF;
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r) {
      const float root = ptx::approximate_sqrt(__int_as_float(max(lowest.bits[r], 0)));
      lower_bound = fminf(lower_bound, __fmaf_rd(root, below_root_two, -cutoffs[place_of(r)]));
    }
    // By their bits, negative gaps are in the wrong order. It does not matter which of them is kept.
    const int least = ptx::warp_minimum(__float_as_int(lower_bound));
    if (lane_id() == 0) atomicMin(reinterpret_cast<int*>(of(band) + tile), least);
  }
};

/// How a pass's rounded vectors are ordered, and which of their products it needs.
struct pass_layout {
  permutation rows;
  permutation centers;
  tile_lower_bounds bounds;
};

}  // namespace tessera::kernels::cuda
