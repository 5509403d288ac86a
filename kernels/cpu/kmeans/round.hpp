// The int16 forms of the rows and the centers. Two columns share a word, as the multiply-add wants them.
#pragma once
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cpu/kmeans/duplicate_centers.hpp"

namespace tessera::kernels::cpu {

constexpr int pairs_of(int columns) { return ceil_div(columns, 2); }

/// Rows lie in tiles, a lane a row, so that the screen never reduces across lanes:
///
///   words       [pairs][height]
///   half norms  [height]   int32, rounded down
///   residuals   [height]   the bits of floats
struct row_tiles {
  std::int32_t* data;
  int pairs;
  int height;

  index_t tile_size() const { return index_t{pairs + 2} * height; }
  std::int32_t* words(index_t tile) const { return data + tile * tile_size(); }
  std::int32_t* half_norms(index_t tile) const { return words(tile) + index_t{pairs} * height; }
  std::int32_t* residuals(index_t tile) const { return half_norms(tile) + height; }
};

/// The centers are negated, so that a product adds up to a score. Center k is padding, and never wins.
struct rounded_centers {
  rounded_centers(int k, int columns)
      : k(k),
        pairs(pairs_of(columns)),
        words(index_t{k + 1} * pairs),
        half_norms(k + 1, INT32_MAX),
        residuals(k + 1) {}

  const std::int32_t* operator[](int center) const { return &words[index_t{center} * pairs]; }

  int k;
  int pairs;
  std::vector<std::int32_t> words;
  std::vector<std::int32_t> half_norms;
  std::vector<float> residuals;
  float widest_residual = 0;
  index_t outside = 0;  ///< the number of centers outside the ball
  duplicate_centers duplicates;
};

/// Returns the exact squared distance between two rounded vectors.
std::int64_t squared_distance(const std::int32_t* a, const std::int32_t* b, int pairs);

/// Place i of the copy gets row `order[i]`, or row i if `order` is null.
void round_in_order(const queue& on, const point_rows& rows, const int* order, const rounded_batch& rounded);

/// The height depends on the SIMD target.
row_tiles tiles_in(void* copy, int columns);

void round_centers(const queue& on, const center_table& centers, const quantizer& quantizer,
                   rounded_centers& out);

}  // namespace tessera::kernels::cpu
