// What it costs to merge two clusters, by Ward's formula.
#pragma once
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels {

struct merge_partner {
  double cost = HUGE_VAL;
  index_t center = 0;

  /// Of equals, the one that differs from the seeker in the lowest bits wins. That holds both ways, so equal
  /// costs make many pairs, and no center that all want.
  TESSERA_INLINE void offer(index_t own, index_t other, double other_cost) {
    if (other_cost <= cost && other != own && (other_cost < cost || (own ^ other) < (own ^ center)))
      *this = {other_cost, other};
  }
};

/// Some of the centers, and what they may merge with.
struct partner_search {
  point_panels queries;
  const index_t* numbers;  ///< of the seekers among the centers
  int count;
  center_table centers;
  const double* weights;  ///< of all centers
};

/// The rise of the sum of squares if two clusters, whose centers are their means, share one mean.
TESSERA_INLINE double merge_cost(double squared_distance, double weight, double other_weight) {
  constexpr double tiny = 0x1p-1000;  // so that two empty clusters merge for nothing
  return weight / (weight + other_weight + tiny) * other_weight * squared_distance;
}

}  // namespace tessera::kernels
