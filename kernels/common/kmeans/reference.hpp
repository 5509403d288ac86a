// The reference distance, which alone decides a label.
//
// Column j belongs to strand j % 8. A strand adds the squares of its float64 differences from left to
// right with fma, and the strands are then folded. Eight lanes of a warp and a SIMD register both do this
// at full speed.
#pragma once
#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels {

inline constexpr int partial_sums = 8;

/// Rows of doubles are padded with zeros to whole strands, which changes no distance.
TESSERA_INLINE constexpr int pitch_of(int columns) { return round_up(columns, partial_sums); }

/// A strand after one more column.
TESSERA_INLINE double add_square(double partial, double difference) {
  return std::fma(difference, difference, partial);
}

/// One thread that walks all strands. A GPU's `distance_team` does the same with a lane for each.
struct serial_team {
  /// Each strand starts at 0, and becomes `step(partial, j)` for each of its columns in turn.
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

/// The reference sum of `difference(j)` squared. It asks for each column once.
template <class Team, class Difference>
TESSERA_INLINE double sum_of_squares(Team team, int columns, Difference difference) {
  return team.fold_columns(
      columns, [&](double partial, int j) { return add_square(partial, difference(j)); }, addition{});
}

/// What cosine divides a row by. It is 0 where float64 cannot tell the row's direction.
TESSERA_INLINE double usable_norm(double squared_norm) {
  return squared_norm >= 1e-300 && squared_norm <= 1e300 ? std::sqrt(squared_norm) : 0;
}

}  // namespace tessera::kernels
