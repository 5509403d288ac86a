// A sample by weight alone would miss a small, far cluster. So the data is seeded roughly first, and the rows
// that lie far from those seeds join the sample, as in the coresets of Bachem, Lucic and Krause (2018).
#pragma once
#include "host/kmeans/seeding/sampling.hpp"

namespace tessera {

/// Enough to find far rows, at a fraction of the cost of a labelling by a large k.
inline constexpr int few_rough_seeds = 32;

/// The sample that rough seeds come from.
constexpr index_t rough_rows(index_t rough_k) { return std::max<index_t>(16 * rough_k, 1024); }

/// About `size` rows, or all if there are no more. It uses branches 0 and 1 of `random`.
row_sample importance_sample(dataset& data, index_t size, int rough_k, kernels::random_stream random);

}  // namespace tessera
