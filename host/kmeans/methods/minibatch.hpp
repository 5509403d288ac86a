// Mini-batch k-means: the one loop, with other rows in each iteration. A center is the mean of all the rows
// that it has been given, in which older batches fade, and fade more slowly as the run goes on.
#pragma once
#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/progress.hpp"
#include "host/points/dataset.hpp"

namespace tessera {

/// About what it takes on the device, beyond a `clustering`.
index_t minibatch_bytes(const job_shape& shape, const kmeans_options& options, int k);

/// Updates padded `centers`. `errors` gets an estimate before each update, if the options ask for that.
lloyd_report run_minibatch(dataset& data, std::vector<double>& centers, const kmeans_options& options,
                           int restart, progress_reporter& progress, std::vector<double>& errors);

}  // namespace tessera
