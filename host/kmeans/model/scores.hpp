// The scores by which k is chosen. They take the root of a Euclidean distance, and any other as it is.
#pragma once
#include "host/points/dataset.hpp"

namespace tessera {

/// Scores padded centers, and overwrites the dataset's labels with theirs. A row counts as if it were
/// repeated once for each `unit_weight` that it has.
k_scores score_centers(dataset& data, const std::vector<double>& centers, double inertia, std::uint64_t seed,
                       double unit_weight);

/// About what that takes on the device.
index_t scoring_bytes(const job_shape& shape, index_t k);

}  // namespace tessera
