// The screen: 16-bit products that narrow the search, and the bound that makes this safe.
//
// Points and centers are quantized: shifted, scaled and rounded to 16 bits. Each keeps its residual, the norm
// of its rounding error. For rounded vectors x and c, score = |c|^2 / 2 - x . c, so |x|^2 / 2 + score = |x -
// c|^2 / 2. By the triangle inequality, the true distance differs from |x - c| by at most residual(x) +
// residual(c).
//
// A vector outside the quantizer's ball is projected onto it. That moves it no farther from anything inside,
// so it still gives lower bounds. It gives no upper bound, which an infinite residual expresses.
#pragma once
#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels {

/// Even with 2^24 columns rounded outwards, half a squared distance in this ball fits an int32.
inline constexpr double screen_radius = 30000;

/// Maps a point to (point - offset) * scale. The choice affects speed only.
struct quantizer {
  const double* offset;  ///< a padded row
  double scale;          ///< at most `max_scale`

  /// Below this, squares that underflow in the reference distance stay within a residual's slack.
  static constexpr double max_scale = 0x1p400;

  /// Returns the scale that keeps a vector within the ball, given |vector - offset|^2.
  TESSERA_INLINE double scale_within_ball(double squared_distance) const {
    const double onto_surface = screen_radius / std::sqrt(squared_distance);
    return onto_surface < scale ? onto_surface : scale;
  }
};

/// Returns sqrt(squared), rounded up. The slack covers float64's errors in quantizing and in distances.
TESSERA_INLINE float residual_from(double squared) {
  return std::sqrt(static_cast<float>(squared)) * (1 + 0x1p-20F) + 0x1p-10F;
}

struct screen_bound {
  float widest_residual;  ///< the largest among the centers
  float error;            ///< the most that a computed half squared distance can be off
  bool enabled;           ///< a test turns the bound off to show that it is needed

  /// No center whose half squared distance exceeds this can beat the one at `best`, or tie with it.
  TESSERA_INLINE float limit(float best, float row_residual, float best_residual) const {
    const float upper = std::sqrt(2 * (best + error > 0 ? best + error : 0)) + row_residual + best_residual;
    const float radius = upper + row_residual + widest_residual;
    const float bound = radius * radius * (0.5F + 0x1p-20F) + error;  // the excess covers these roundings
    return enabled ? bound : best;
  }
};

}  // namespace tessera::kernels
