// The cost of merging two clusters, by Ward's criterion (1963).
#pragma once
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels {

struct merge_partner {
  double cost = HUGE_VAL;
  index_t center = 0;

  /// A tie goes to the least (own XOR other). That rule is symmetric, so equal costs give many mutual pairs,
  /// where the lowest index would make every center choose the same one.
  TESSERA_INLINE void offer(index_t own, index_t other, double other_cost) {
    if (other_cost <= cost && other != own && (other_cost < cost || (own ^ other) < (own ^ center)))
      *this = {other_cost, other};
  }
};

/// The query centers look for their cheapest partners among all centers.
struct partner_search {
  point_panels queries;
  const index_t* numbers;  ///< each query's index among the centers
  int count;
  center_table centers;
  const double* weights;  ///< one for each center
};

/// Returns the rise in inertia from a merge: w1 * w2 / (w1 + w2) * |mean1 - mean2|^2.
TESSERA_INLINE double merge_cost(double squared_distance, double weight, double other_weight) {
  constexpr double tiny = 0x1p-1000;  // so that two empty clusters merge for nothing
  return weight / (weight + other_weight + tiny) * other_weight * squared_distance;
}

}  // namespace tessera::kernels
