#pragma once
#include <optional>

#include "host/kmeans/progress.hpp"
#include "host/points/sample_set.hpp"

namespace tessera {

/// Chooses and refines starting centers. It overwrites the dataset's labels as it does.
class seeder {
 public:
  seeder(dataset& data, int k, const kmeans_options& options, progress_reporter& progress);

  /// Adds what it will ask of the rows and of the device's memory.
  static void plan_for(const job_shape& shape, const kmeans_options& options, int k, workload& load);

  /// k padded rows.
  std::vector<double> choose(int restart);

 private:
  void report(int chosen);
  std::vector<double> unrefined(kernels::random_stream random);
  std::vector<double> merged_candidates(dataset& rows, kernels::random_stream random);

  sample_set& sample();

  dataset& data_;
  int k_;
  const kmeans_options& options_;
  kernels::random_stream random_;
  progress_reporter& progress_;
  std::optional<sample_set> sample_;  ///< shared by all restarts
};

}  // namespace tessera
