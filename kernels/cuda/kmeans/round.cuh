// The float16 forms of the rows and the centers.
#pragma once
#include <cuda_fp16.h>

#include "host/runtime/queue.hpp"
#include "kernels/common/kmeans/screen.hpp"
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels::cuda {

/// The products take this many vectors and columns at a time.
inline constexpr int tile_rows = 128;
inline constexpr int slab_columns = 32;

/// A tile of vectors by 32 columns, laid out alike in global and shared memory, so that copies are linear.
/// A vector's four 16-byte chunks are in wgmma's 64-byte swizzle, which also spares ldmatrix bank conflicts.
struct slab {
  static constexpr int chunks = 4;
  static constexpr unsigned vector_bytes = slab_columns * sizeof(__half);
  static_assert(chunks * sizeof(uint4) == vector_bytes);

  uint4 data[tile_rows * chunks];

  __device__ static unsigned place(unsigned vector, unsigned chunk) {
    return vector * chunks + (chunk ^ (vector / 2 % chunks));
  }
};

struct eight_floats {
  float values[8];
};

/// Names the vector at each place of a rounded copy.
struct permutation {
  const int* numbers = nullptr;  ///< null for the identity

  __device__ int operator[](int place) const { return numbers != nullptr ? numbers[place] : place; }
};

/// Vectors in one block of memory, padded to whole tiles and slabs. A padding vector has an infinite norm.
struct rounded_vectors {
  slab* values;       ///< [tiles][slabs]
  float* half_norms;  ///< [count]
  float* residuals;   ///< [count], for upper bounds
  int count;
  int slabs;

  rounded_vectors(void* memory, int vectors, int columns)
      : count(round_up(vectors, tile_rows)), slabs(ceil_div(columns, slab_columns)) {
    half_norms = static_cast<float*>(memory);
    residuals = half_norms + count;
    values = reinterpret_cast<slab*>(residuals + count);
  }

  static constexpr index_t bytes_for(int vectors, int columns) {
    return round_up(vectors, tile_rows) *
           (2 * sizeof(float) + round_up(columns, slab_columns) * sizeof(__half));
  }

  constexpr int tiles() const { return count / tile_rows; }
  constexpr int pitch() const { return slabs * slab_columns; }
  __device__ slab* tile(int index) const { return values + index_t{index} * slabs; }

  /// Returns eight columns of a vector.
  __device__ uint4& chunk(unsigned vector, unsigned index) const {
    return tile(vector / tile_rows)[index / slab::chunks]
        .data[slab::place(vector % tile_rows, index % slab::chunks)];
  }

  __device__ eight_floats widened(unsigned vector, unsigned index) const {
    const uint4 packed = chunk(vector, index);
    const unsigned pairs[] = {packed.x, packed.y, packed.z, packed.w};
    eight_floats wide{};
#pragma unroll
    for (int j = 0; j < 8; ++j) wide.values[j] = __half2float(__ushort_as_half(pairs[j / 2] >> j % 2 * 16));
    return wide;
  }
};

/// Maxima over the centers.
struct center_extremes {
  float half_norm;
  float residual;
  float upper_residual;
};

/// A pass counts in here. Its own kernels clear each field in time, which spares a memset.
struct pass_counters {
  center_extremes extremes;  ///< cleared by the recheck
  int undecided;             ///< this and `moves` are cleared when the centers are rounded
  int moves;
};

void round_in_order(const queue& on, const point_rows& rows, permutation order, const quantizer& quantizer,
                    const rounded_vectors& out);

/// Negates the centers, so that a product adds up to a score, and raises the extremes.
void round_centers(const queue& on, const center_table& centers, permutation order,
                   const quantizer& quantizer, const rounded_vectors& out, pass_counters* counters);

}  // namespace tessera::kernels::cuda
