// Greedy k-means++ on points that fit one device. Every rank runs it alike.
#pragma once
#include <functional>
#include <vector>

#include "host/kmeans/job.hpp"

namespace tessera {

struct weighted_points {
  std::vector<double> weights;  ///< on the host; zeros fill the last panel
  buffer panels;                ///< on the device
  int columns;
};

/// k of the points, as padded rows. `after_steps` is told now and then how many are chosen.
std::vector<double> choose_greedily(const job& work, const weighted_points& sample, int k, int trials,
                                    kernels::random_stream random,
                                    const std::function<void(int)>& after_steps);

}  // namespace tessera
