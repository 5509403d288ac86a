// The scores by which k is chosen: the silhouette (Rousseeuw, 1987) and the index of Davies and Bouldin
// (1979). They take the root of a Euclidean distance, and any other as it is.
#pragma once
#include "host/points/dataset.hpp"

namespace tessera {

/// A row counts as if it were repeated once for each `unit_weight` that it has.
k_scores score_centers(dataset& data, const center_matrix& centers, double inertia, std::uint64_t seed,
                       double unit_weight);

/// About what that takes on the device.
index_t scoring_bytes(const job_shape& shape, index_t k);

}  // namespace tessera
