// Refinement of seeds by breathing k-means (Fritzke, 2020): split the clusters with the largest error,
// iterate, merge as many of the cheapest pairs, iterate, and keep the result if the error fell.
#pragma once
#include "host/kmeans/seeding/sample_set.hpp"

namespace tessera {

/// Refinement ends when it has spent either.
struct refinement_effort {
  int passes;    ///< over the sample; 0 if it is not worth starting
  int failures;  ///< breaths that gain nothing

  static refinement_effort of(const job_shape& shape, index_t sample_rows, int k, bool thorough);
};

/// It adds at most k centers meanwhile.
center_matrix refine(sample_set& sample, center_matrix centers, refinement_effort effort,
                     kernels::random_stream random);

}  // namespace tessera
