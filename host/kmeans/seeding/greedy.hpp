// Greedy k-means++ (Arthur and Vassilvitskii, 2007) on a sample.
#pragma once
#include "host/kmeans/seeding/sample_set.hpp"

namespace tessera {

/// The candidates for each seed.
int greedy_trials(int k);

/// It takes k steps, each over the whole sample in float64, so it suits only small problems.
bool greedy_is_quick(index_t rows, int columns, int k);

/// About the most that it takes on the device for a sample of up to `rows`.
index_t greedy_bytes(index_t rows, int columns, int k);

/// k of the points. If they `are_final`, they count as the job's progress.
center_matrix choose_greedily(sample_set& sample, int k, int trials, kernels::random_stream random,
                              bool are_final);

}  // namespace tessera
