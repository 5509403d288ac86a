// Weighted samples of a job's rows. They depend on the random stream and the rows' numbers alone.
#pragma once
#include "host/kmeans/clustering.hpp"

namespace tessera {

/// In ascending order of row. Each criterion gives from `count` to about 1.25 times as many rows, or all that
/// it can if there are fewer.
using row_sample = std::vector<kernels::sampled_row>;

row_sample sample_by_weight(dataset& data, kernels::random_stream random, index_t count);

/// By weight times the distance to the row's own center; with `also_by_weight`, `sample_by_weight`'s rows
/// too.
row_sample sample_by_distance(clustering& clusters, kernels::random_stream random, index_t count,
                              bool also_by_weight);

}  // namespace tessera
