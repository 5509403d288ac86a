#pragma once
#include <optional>

#include "host/kmeans/greedy.hpp"
#include "host/kmeans/progress.hpp"
#include "host/kmeans/sampling.hpp"

namespace tessera {

/// Chooses starting centers. It overwrites the dataset's labels as it does.
class seeder {
 public:
  seeder(dataset& data, int k, const kmeans_options& options, progress_reporter& progress);

  /// The most centers that it labels the rows by, and about what it takes on the device.
  static int most_centers(const job_shape& shape, seeding method, int k);
  static index_t bytes_for(const job_shape& shape, seeding method, int k);

  /// k padded rows.
  std::vector<double> choose(int restart);

 private:
  void report(int chosen);
  std::vector<double> random_rows(kernels::random_stream random, int count);
  weighted_points gather(const row_sample& sample);
  weighted_points draw_sample();
  weighted_points draw_in_rounds(kernels::random_stream random);

  dataset& data_;
  int k_;
  seeding method_;
  kernels::random_stream random_;
  progress_reporter& progress_;
  std::optional<weighted_points> sample_;  ///< greedy seeding's, shared by all restarts
};

}  // namespace tessera
