// The problems whose results must have the same bits on every device, and in every release.
#pragma once
#include "tests/kmeans/rows.hpp"

namespace tessera::testing {

struct problem {
  matrix points;
  kmeans_options options;
  std::vector<double> weights = {};

  kmeans_model solve(const execution& how, index_t batch_rows = 1 << 20) const;
};

/// Between them, these reach every kernel. `scale` multiplies the rows.
std::vector<problem> problems(index_t scale);

}  // namespace tessera::testing
