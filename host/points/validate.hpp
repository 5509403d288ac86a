#pragma once
#include "host/points/job.hpp"

namespace tessera {

struct batch_stats {
  kernels::value_stats points;
  kernels::value_stats weights;

  void merge(const batch_stats& other) {
    points.merge(other.points);
    weights.merge(other.weights);
  }
};

/// Looks at every value of a batch. Throws `input_error` for the first row or weight that cannot be used.
batch_stats validate(const job& work, const kernels::point_rows& rows, tessera::metric metric,
                     bool standardized);

}  // namespace tessera
