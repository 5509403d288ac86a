// Bisecting k-means on a sample. The heaviest cluster is split by 2-means until there are k, so a row meets
// about 2 log k centers and not k.
#pragma once
#include "host/kmeans/dataset.hpp"
#include "host/kmeans/progress.hpp"

namespace tessera {

/// About what it takes on the device.
index_t bisecting_bytes(const job_shape& shape, int k);

/// k padded rows. Every rank does this alike.
std::vector<double> bisect(dataset& data, int k, const kmeans_options& options, int restart,
                           progress_reporter& progress);

}  // namespace tessera
