// The float16 forms of the rows and the centers.
#pragma once
#include <cuda_fp16.h>

#include "host/runtime/queue.hpp"
#include "kernels/common/screen.hpp"
#include "kernels/common/views.hpp"

namespace tessera::kernels::cuda {

/// The product takes this many rows and columns at a time.
inline constexpr int tile_rows = 128;
inline constexpr int slab_columns = 32;

/// Vectors in one block of memory, padded to whole tiles and slabs. A padding vector has an infinite norm.
struct rounded_vectors {
  __half* values;     ///< [count][pitch]
  float* half_norms;  ///< [count]
  float* residuals;   ///< [count], for upper bounds
  int count;
  int pitch;

  rounded_vectors(void* memory, int vectors, int tile, int columns)
      : count(round_up(vectors, tile)), pitch(round_up(columns, slab_columns)) {
    half_norms = static_cast<float*>(memory);
    residuals = half_norms + count;
    values = reinterpret_cast<__half*>(residuals + count);
  }

  static index_t bytes_for(int vectors, int tile, int columns) {
    return round_up(vectors, tile) * (2 * sizeof(float) + round_up(columns, slab_columns) * sizeof(__half));
  }
};

/// Maxima over the centers.
struct center_extremes {
  float half_norm;
  float residual;
  float upper_residual;
};

/// Negates the centers, so that a product adds up to a score.
void round_centers(const queue& on, const center_table& centers, const screen_frame& frame,
                   const rounded_vectors& out, center_extremes* extremes);

}  // namespace tessera::kernels::cuda
