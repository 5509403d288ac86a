#pragma once
#include "host/kmeans/clustering.hpp"
#include "host/kmeans/progress.hpp"

namespace tessera {

struct stop_rule {
  int max_iterations;
  double tolerance;
};

struct lloyd_report {
  int iterations = 0;
  bool converged = false;
  clustering::pass_report last_pass;
};

/// The k-means loop, from the centers that `state` has. It ends with labels that belong to the final centers.
lloyd_report run_lloyd(clustering& state, const stop_rule& stop, const progress_reporter& report_progress);

}  // namespace tessera
