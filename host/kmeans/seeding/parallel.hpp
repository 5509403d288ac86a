// k-means|| (Bahmani and others, 2012): candidates for seeds, found in a few rounds whatever their number.
#pragma once
#include "host/kmeans/seeding/merge.hpp"
#include "host/kmeans/seeding/sampling.hpp"

namespace tessera {

/// The most centers that `oversample` labels by, or returns.
int most_candidates(int wanted);

/// About `wanted` centers, or one for each distinct row if those are fewer. Each round moves the centers to
/// their means, and adds rows that lie far from them.
weighted_centers oversample(dataset& data, int wanted, kernels::random_stream random);

}  // namespace tessera
