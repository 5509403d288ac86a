// The update of one center, for a team of either back end.
#pragma once
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels {

/// The centers in both their forms. The tables are the same memory unless the metric is cosine.
struct center_state {
  center_table stored;     ///< the values that the caller gets
  center_table reference;  ///< what distances are taken to
  bool single_precision;   ///< stored values are float32

  TESSERA_INLINE bool spherical() const { return stored.values != reference.values; }
  TESSERA_INLINE double rounded(double_double value) const {
    return single_precision ? to_float(value) : value.high;
  }
};

/// The clusters that one rank moves, and the sums of all ranks' rows for them.
struct center_range {
  int first;
  int count;
  cluster_sums coordinates;  ///< the sums of this range only
  cluster_sums totals;       ///< the sizes and weights of all clusters
  /// Center c moves to mean + keep_fractions[c] * (center - mean). Null stands for all 0.
  const double* keep_fractions = nullptr;
};

/// Moves a center to the mean of its cluster, and returns how far that lowers the sum of squared distances.
/// A center stays if its cluster has no weight or, under cosine, no direction.
template <class Team>
TESSERA_INLINE double move_center(Team team, const center_range& owned, const center_state& centers,
                                  int cluster) {
  const cluster_sums& sums = owned.coordinates;
  const double_double weight = owned.totals.weight(cluster);
  if (weight.high == 0) return 0;
  const int columns = centers.stored.columns;
  double* stored = centers.stored[cluster];
  double* reference = centers.reference[cluster];
  const double keep = owned.keep_fractions != nullptr ? owned.keep_fractions[cluster] : 0;
  const auto mean = [&](int j) {
    const double_double exact =
        divide(sums.grid.total(sums.coordinates(cluster - owned.first) + j, sums.pitch), weight);
    return keep == 0 ? exact : double_double{std::fma(keep, reference[j] - exact.high, exact.high)};
  };
  const auto step_to = [&](int j, double value) {
    const double step = value - reference[j];
    reference[j] = value;
    return step;
  };

  if (!centers.spherical())
    return weight.high *
           sum_of_squares(team, columns, [&](int j) { return step_to(j, centers.rounded(mean(j))); });

  const double length = usable_norm(sum_of_squares(team, columns, [&](int j) { return mean(j).high; }));
  if (length == 0) return 0;
  const double norm = std::sqrt(sum_of_squares(
      team, columns, [&](int j) { return stored[j] = centers.rounded({mean(j).high / length}); }));
  return weight.high * length *
         sum_of_squares(team, columns, [&](int j) { return step_to(j, stored[j] / norm); });
}

}  // namespace tessera::kernels
