// The k-means loop for a caller that has its own rules for moving centers and for stopping, as Mahout does.
#pragma once
#include <functional>
#include <vector>

#include "host/points/job.hpp"

namespace tessera {

/// What a pass found. Each sum is exact, then rounded once.
struct cluster_moments {
  std::vector<index_t> counts;
  matrix sums;     ///< k x columns, float64
  matrix squares;  ///< the same for the squares of the values
};

/// Overwrites the float64 `centers` that gave `moments`, and returns whether another iteration follows.
using moment_rule = std::function<bool(const cluster_moments& moments, matrix& centers)>;

/// Iterates from `centers` until `rule` says to stop, with one pass for each iteration after a first that
/// checks the rows. There may be more centers than rows. The source has no weights, and the metric is not
/// `metric::cosine`. `on_progress` is called now and then within a long pass.
void iterate_moments(const job& work, row_source& source, matrix_view centers, tessera::metric metric,
                     const moment_rule& rule, const progress_callback& on_progress = {});

/// The distance that decides labels, on the host. Not for `metric::cosine`.
double reference_distance(tessera::metric metric, std::span<const double> a, std::span<const double> b);

}  // namespace tessera
