// The reference distance, which alone decides a label.
//
// Column j belongs to partial sum j % 8. Each adds the squares of its float64 differences from left to right
// with fma, and `fold` then joins the eight. A SIMD register and eight lanes of a warp both do this at full
// speed, so every device gets the same bits.
#pragma once
#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels {

inline constexpr int partial_sums = 8;

/// Rows of doubles are padded with zeros to a multiple of 8 columns, which changes no distance.
TESSERA_INLINE constexpr int pitch_of(int columns) { return round_up(columns, partial_sums); }

/// Adds one column to a partial sum.
TESSERA_INLINE double add_square(double partial, double difference) {
  return std::fma(difference, difference, partial);
}

/// One thread computes all partial sums. A GPU's `distance_team` has a lane for each.
struct serial_team {
  /// Each partial sum starts at 0, and becomes `step(partial, j)` for each of its columns in turn.
  template <class Step, class Join>
  TESSERA_INLINE double fold_columns(int columns, Step step, Join join) const {
    double sums[partial_sums] = {};
    const int whole = columns / partial_sums * partial_sums;
    for (int first = 0; first < whole; first += partial_sums)
      for (int s = 0; s < partial_sums; ++s) sums[s] = step(sums[s], first + s);
    for (int j = whole; j < columns; ++j) sums[j - whole] = step(sums[j - whole], j);
    return fold<partial_sums>(sums, join);
  }
};

/// Returns sum(difference(j)^2) in the reference order. It calls `difference` once for each column.
template <class Team, class Difference>
TESSERA_INLINE double sum_of_squares(Team team, int columns, Difference difference) {
  return team.fold_columns(
      columns, [&](double partial, int j) { return add_square(partial, difference(j)); }, addition{});
}

/// Returns the norm that cosine divides a row by, or 0 where float64 cannot tell the row's direction.
TESSERA_INLINE double usable_norm(double squared_norm) {
  return squared_norm >= 1e-300 && squared_norm <= 1e300 ? std::sqrt(squared_norm) : 0;
}

}  // namespace tessera::kernels
