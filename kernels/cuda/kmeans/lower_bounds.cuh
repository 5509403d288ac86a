// Skips whole products exactly, by Yinyang group bounds (Ding and others, 2015) that a band of rows shares.
//
// Rows and centers are ordered so that a tile holds neighbours. A band is the tile or two of rows that a
// block of the screen takes. Each row x has upper_bound(x) >= d(x, its center). Each pair of a band and a
// tile of centers has a lower bound. While that is above zero, for every x in the band and c in the tile,
//
//     d(x, c) > upper_bound(x) + lower_bound
//
// so no such c can be the nearest, or tie with it. Before a pass, lower_bound -= the largest drift in the
// tile + the largest growth of an upper bound in the band. Tiles whose bound is no longer positive are
// listed. The screen scores those alone, and takes new bounds from their scores.
//
// All of these are true distances, times the quantizer's scale.
#pragma once
#include "kernels/cuda/kmeans/ptx.cuh"
#include "kernels/cuda/kmeans/two_lowest.cuh"

namespace tessera::kernels::cuda {

struct tile_lower_bounds {
  float* values = nullptr;  ///< [bands][center_tiles]; null while skipping is off
  int* lists;               ///< [bands][center_tiles]: the tiles to score, in any order
  int* lengths;             ///< [bands]
  /// For the row at each place, a computed distance >= cutoff proves a true distance > its upper bound.
  float* cutoffs;
  int center_tiles;
  int band_rows;

  TESSERA_HOST_DEVICE bool skips() const { return values != nullptr; }
  __device__ float* of(int band) const { return values + index_t{band} * center_tiles; }
  __device__ int* list(int band) const { return lists + index_t{band} * center_tiles; }

  /// Returns the tiles that a band must score, of `k` centers in tiles of `Width`.
  template <int Width, bool Skips>
  __device__ tile_range wanted(int band, int k) const {
    if constexpr (Skips) return {0, lengths[band] * (tile_rows / Width), {list(band)}};
    return {0, ceil_div(k, Width)};
  }

  /// Lowers a listed tile's bound, which starts infinite, to what the warp's scores allow. A lane's row r is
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
    // Compared by their bits, negative bounds are in the wrong order. It does not matter which is kept.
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
