// The scores by which k is chosen. They take the root of a Euclidean distance, and any other as it is.
#pragma once
#include "host/kmeans/dataset.hpp"

namespace tessera {

class scorer {
 public:
  /// Draws the silhouette's sample, which serves every k.
  scorer(dataset& data, std::uint64_t seed);

  /// About what it takes on the device.
  static index_t bytes_for(const job_shape& shape);

  /// For padded centers. It overwrites the dataset's labels with theirs.
  k_scores score(const std::vector<double>& centers, double inertia);

 private:
  double silhouette(const std::vector<label_t>& labels, int k);

  dataset& data_;
  std::vector<index_t> rows_;
  std::vector<double> points_;  ///< padded
  std::vector<double> weights_;
};

}  // namespace tessera
