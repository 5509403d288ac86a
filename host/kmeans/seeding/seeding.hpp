#pragma once
#include <optional>

#include "host/kmeans/methods/method.hpp"
#include "host/kmeans/seeding/sample_set.hpp"

namespace tessera {

/// Chooses and refines the starting centers for one k, unless the caller has given them.
class seeder {
 public:
  /// A `thorough` seeder takes a larger sample and refines for longer, which only a method with many passes
  /// over all rows can afford.
  seeder(const method_setup& setup, bool thorough)
      : options_(setup.options),
        k_(setup.k),
        given_(setup.given),
        thorough_(thorough),
        random_(stream_for(options_.seed, draws::seeding)) {}

  /// Adds what it will ask of the rows and of the device's memory.
  void plan(const job_shape& shape, workload& load) const;
  method_start start(dataset& data, int restart);

 private:
  index_t sample_size(const job_shape& shape) const;
  sample_set& sample(dataset& data);
  center_matrix unrefined(dataset& data, kernels::random_stream random);

  const kmeans_options& options_;
  int k_;
  const center_matrix& given_;
  bool thorough_;
  kernels::random_stream random_;
  std::optional<sample_set> sample_;  ///< shared by all restarts
};

}  // namespace tessera
