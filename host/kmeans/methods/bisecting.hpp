// Bisecting k-means on a sample. The heaviest cluster is split by 2-means until there are k, so a row meets
// about 2 log k centers and not k.
#pragma once
#include "host/kmeans/progress.hpp"
#include "host/points/dataset.hpp"

namespace tessera {

/// Adds what it will ask of the rows and of the device's memory.
void plan_bisecting(const job_shape& shape, int k, workload& load);

/// k padded rows. Every rank does this alike.
std::vector<double> bisect(dataset& data, int k, const kmeans_options& options, int restart,
                           progress_reporter& progress);

}  // namespace tessera
