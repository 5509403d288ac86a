// Labels the rows that the screen leaves undecided.
#pragma once
#include "kernels/cuda/kmeans/accumulate.cuh"
#include "kernels/cuda/kmeans/lower_bounds.cuh"

namespace tessera::kernels::cuda {

struct undecided_row {
  int place;
  float score_limit;  ///< no center above it can be the nearest
};

struct recheck_work {
  point_rows rows;
  center_table centers;
  product_operands operands;
  pass_layout layout;  ///< the recheck overwrites the lists
  const undecided_row* undecided;
  pass_counters* counters;
  std::int64_t* rechecked;
};

/// Scores the undecided rows again to find every center under each row's limit, and lets the reference
/// distance choose among those. Adds the number of rows to `rechecked`.
void recheck(const queue& on, const tuning::screen_row& tuned, const recheck_work& work, const labeller& out);

}  // namespace tessera::kernels::cuda
