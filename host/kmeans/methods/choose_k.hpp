#pragma once
#include "host/kmeans/starts.hpp"

namespace tessera {

/// Fits each k from `options.k` to `options.last_k`, and returns the start with the highest silhouette.
/// `tried` gets the scores of all. A weight of `unit_weight` counts as one row.
best_start choose_k(dataset& data, kmeans_options options, double unit_weight, std::vector<k_scores>& tried);

}  // namespace tessera
