// The reference distance, which alone decides a label.
//
// Column j belongs to strand j % 8. A strand adds the squares of its float64 differences from left to
// right with fma, and the strands are then folded. Eight lanes of a warp and a SIMD register both do this
// at full speed.
#pragma once
#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels {

inline constexpr int strands = 8;

/// Rows of doubles are padded with zeros to whole strands, which changes no distance.
TESSERA_INLINE constexpr int pitch_of(int columns) { return round_up(columns, strands); }

/// One thread that walks all strands. A GPU's `strand_team` does the same with a lane for each.
struct serial_team {
  /// The reference sum of `difference(j)` squared. It asks for each column once.
  template <class Difference>
  TESSERA_INLINE double sum_of_squares(int columns, Difference difference) const {
    double sums[strands] = {};
    for (int j = 0; j < columns; ++j) {
      const double d = difference(j);
      sums[j % strands] = std::fma(d, d, sums[j % strands]);
    }
    return fold<strands>(sums);
  }
};

/// What cosine divides a row by. It is 0 where float64 cannot tell the row's direction.
TESSERA_INLINE double usable_norm(double squared_norm) {
  return squared_norm >= 1e-300 && squared_norm <= 1e300 ? std::sqrt(squared_norm) : 0;
}

}  // namespace tessera::kernels
