// Mahout's rules for moving centers and for stopping, on the library's loop.
#pragma once
#include <functional>

#include "host/mahout/measure.hpp"
#include "host/mahout/writables.hpp"

namespace tessera::mahout {

struct iteration_rules {
  mahout::measure measure;
  double convergence_delta;
  int max_iterations;
  /// Each of Mahout's tasks starts from the sums that the clusters hold, so they count this many times.
  int tasks;
};

/// It is called when the clusters have moved. Iterations count from 1.
using iteration_sink = std::function<void(int iteration, bool last)>;

/// Moves `clusters`, whose dimension is that of `points`.
void iterate(row_source& points, std::vector<cluster>& clusters, const iteration_rules& rules,
             const execution& how, const iteration_sink& after_iteration);

matrix centers_of(const std::vector<cluster>& clusters);

}  // namespace tessera::mahout
