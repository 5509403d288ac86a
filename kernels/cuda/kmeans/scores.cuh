// What the mma.sync and wgmma products share: their operands, and the form of their results.
//
// Here score = |x - c|^2 / 2 for a rounded row x and center c. It starts as |x|^2 / 2 + |c|^2 / 2, and the
// tensor cores add x . (-c).
#pragma once
#include "kernels/cuda/kmeans/round.cuh"
#include "kernels/cuda/kmeans/warp.cuh"

namespace tessera::kernels::cuda {

inline constexpr int rows_per_lane = 4;

struct product_operands {
  rounded_vectors rows;
  rounded_vectors centers;
  bool rows_resident;  ///< a block loads its rows once, and not once for each tile of centers
};

/// Returns a bound on the error of any score of the row at `place`.
__device__ inline float score_error(const product_operands& operands, const center_extremes& extremes,
                                    int place) {
  // No partial sum exceeds root * root. Tensor cores truncate, so each addition gets four times float32's
  // unit roundoff; the eight extra additions stand for the norms and this function's own arithmetic.
  const float root = sqrtf(operands.rows.half_norms[place]) + sqrtf(extremes.half_norm);
  return static_cast<float>(operands.rows.pitch() + 8) * 0x1p-22F * (root * root);
}

/// Some whole tiles of centers. A product numbers their centers from 0 on, as if there were no others.
struct tile_list {
  const int* tiles = nullptr;  ///< null stands for all tiles

  __device__ int tile(int index) const { return tiles != nullptr ? tiles[index] : index; }
  __device__ int place(unsigned number) const {
    return tiles != nullptr ? tiles[number / tile_rows] * tile_rows + number % tile_rows : number;
  }
};

/// A range of a list, in tiles of a product's width.
struct tile_range {
  int begin;
  int end;
  tile_list list = {};
};

/// Returns the center of a lane's score i, counted from the tile's first.
__device__ inline int center_of(int i) { return i / 2 * 8 + lane_id() % 4 * 2 + i % 2; }

/// A lane's fragment of the scores of 128 rows and `Width` centers. Four lanes share four rows.
template <int Width>
struct tile_scores {
  static constexpr int per_row = Width / 4;

  float fragments[2][Width / 8][4];

  /// Returns score i of this lane's row r.
  __device__ float operator()(int r, int i) const { return fragments[r / 2][i / 2][r % 2 * 2 + i % 2]; }

  /// Starts the scores of the tile's centers 8n to 8n + 7 from the half norms.
  __device__ void start(int n, const float (&of_rows)[rows_per_lane], const float* of_centers) {
    const float2 pair = *reinterpret_cast<const float2*>(of_centers + center_of(2 * n));
#pragma unroll
    for (int r = 0; r < rows_per_lane; ++r) {
      fragments[r / 2][n][r % 2 * 2] = of_rows[r] + pair.x;
      fragments[r / 2][n][r % 2 * 2 + 1] = of_rows[r] + pair.y;
    }
  }
};

}  // namespace tessera::kernels::cuda
