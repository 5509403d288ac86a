// The int16 forms of the rows and the centers. Two columns share a word, as the multiply-add wants them.
#pragma once
#include <vector>

#include "host/runtime/queue.hpp"
#include "kernels/common/screen.hpp"
#include "kernels/common/views.hpp"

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

/// Negated, so that a product adds up to a score. An odd count is padded with a center that never wins.
struct rounded_centers {
  rounded_centers(int k, int columns)
      : pairs(pairs_of(columns)),
        count(round_up(k, 2)),
        words(index_t{count} * pairs),
        half_norms(count, INT32_MAX),
        residuals(count) {}

  int pairs;
  int count;
  std::vector<std::int32_t> words;
  std::vector<std::int32_t> half_norms;
  std::vector<float> residuals;
  float widest_residual = 0;
};

/// The height depends on the SIMD target.
row_tiles tiles_in(void* copy, int columns);

void round_centers(const queue& on, const center_table& centers, const screen_frame& frame,
                   rounded_centers& out);

}  // namespace tessera::kernels::cpu
