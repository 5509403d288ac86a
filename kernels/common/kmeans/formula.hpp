// Each metric's distance formula. All use the partial sums and the order of the reference distance.
#pragma once
#include <type_traits>

#include <tessera/kmeans.hpp>

#include "kernels/common/kmeans/reference.hpp"

namespace tessera::kernels {

enum class formula { squares, absolutes, largest, cubes, tanimoto, cosine };

/// `metric::cosine` is a sum of squares too, between vectors that are normalised first.
constexpr formula formula_of(metric kind) {
  switch (kind) {
    case metric::manhattan: return formula::absolutes;
    case metric::chebyshev: return formula::largest;
    case metric::minkowski: return formula::cubes;
    case metric::tanimoto: return formula::tanimoto;
    case metric::mahout_cosine: return formula::cosine;
    default: return formula::squares;
  }
}

template <formula F>
struct distance_rule {
  static constexpr formula kind = F;
  /// If set, the partial sums add up to a dot product, which `finish` combines with the squared norms.
  static constexpr bool from_dot = F == formula::tanimoto || F == formula::cosine;

  /// Adds one column to a partial sum.
  TESSERA_INLINE static double step(double partial, double x, double center) {
    const double d = x - center;
    if constexpr (from_dot) return std::fma(x, center, partial);
    if constexpr (F == formula::squares) return add_square(partial, d);
    if constexpr (F == formula::cubes) return std::fma(d * d, std::fabs(d), partial);
    return join(partial, std::fabs(d));
  }

  TESSERA_INLINE static double join(double a, double b) {
    return F == formula::largest ? (a > b ? a : b) : a + b;
  }

  TESSERA_INLINE static double finish(double folded, double x_norm, double center_norm) {
    if constexpr (!from_dot) return folded;
    const double whole =
        F == formula::tanimoto ? x_norm + center_norm - folded : std::sqrt(x_norm) * std::sqrt(center_norm);
    const double divisor = whole > folded ? whole : folded;  // so that rounding makes no distance negative
    return divisor == 0 ? 0 : 1 - folded / divisor;
  }

  /// Returns the distance between `x(j)` and `center[j]`. `team` is a `serial_team` or a `distance_team`.
  template <class Team, class Point>
  TESSERA_INLINE static double distance(Team team, int columns, Point x, const double* center) {
    const double folded = team.fold_columns(
        columns, [&](double partial, int j) { return step(partial, x(j), center[j]); },
        [](double a, double b) { return join(a, b); });
    if constexpr (!from_dot) return folded;
    return finish(folded, sum_of_squares(team, columns, x),
                  sum_of_squares(team, columns, [&](int j) { return center[j]; }));
  }
};

/// Calls `f(distance_rule<kind>{})`.
template <class F>
inline __attribute__((always_inline)) constexpr void visit_formula(formula kind, F&& f) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type
  switch (kind) {
    case formula::squares: return f(distance_rule<formula::squares>{});
    case formula::absolutes: return f(distance_rule<formula::absolutes>{});
    case formula::largest: return f(distance_rule<formula::largest>{});
    case formula::cubes: return f(distance_rule<formula::cubes>{});
    case formula::tanimoto: return f(distance_rule<formula::tanimoto>{});
    case formula::cosine: return f(distance_rule<formula::cosine>{});
  }
  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace tessera::kernels
