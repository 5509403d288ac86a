// Weighted samples of a job's rows. They depend on the random stream and the rows' numbers alone.
#pragma once
#include "host/kmeans/clustering.hpp"

namespace tessera {

/// In ascending order of row. Each function gives from `count` to about 1.25 times as many rows for each
/// criterion, or all that have weight if there are fewer.
using row_sample = std::vector<kernels::sampled_row>;

row_sample sample_by_weight(const clustering& state, kernels::random_stream random, index_t count);

/// The same rows, and others by weight times the distance to their own center.
row_sample sample_by_weight_and_distance(const clustering& state, kernels::random_stream random,
                                         index_t count);

}  // namespace tessera
