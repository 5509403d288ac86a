// Refinement of seeds by breathing: split the clusters with the largest error, iterate, merge as many of the
// cheapest pairs, iterate, and keep the result if the error fell.
#pragma once
#include "host/points/sample_set.hpp"

namespace tessera {

/// Refinement ends when it has spent either.
struct refinement_effort {
  int passes;    ///< over the sample; 0 if it is not worth starting
  int failures;  ///< breaths that gain nothing

  static refinement_effort of(const job_shape& shape, index_t sample_rows, int k, method way);
};

/// `centers` and the result are padded rows. It adds at most k centers meanwhile.
std::vector<double> refine(sample_set& sample, std::vector<double> centers, refinement_effort effort,
                           kernels::random_stream random, const std::function<void()>& each_pass);

}  // namespace tessera
