#pragma once
#include <optional>

#include "host/kmeans/progress.hpp"
#include "host/kmeans/sampling.hpp"

namespace tessera {

/// Chooses starting centers. It may overwrite the centers and labels of `state` as it does.
class seeder {
 public:
  seeder(clustering& state, seeding method, std::uint64_t seed);

  /// k padded rows.
  std::vector<double> choose(int restart, const progress_reporter& report_progress);

 private:
  /// Sampled points and their weights, in the device's memory.
  struct weighted_points {
    std::vector<double> weights;
    buffer panels;
  };

  std::vector<double> choose_at_random(kernels::random_stream random) const;
  weighted_points gather(const row_sample& sample) const;
  weighted_points draw_sample(const std::function<void(int)>& after_step);
  std::vector<double> choose_greedily(const weighted_points& sample, int trials,
                                      kernels::random_stream random,
                                      const std::function<void(int)>& after_step) const;

  clustering& state_;
  seeding method_;
  kernels::random_stream random_;
  std::optional<weighted_points> sample_;  ///< shared by all restarts
};

}  // namespace tessera
