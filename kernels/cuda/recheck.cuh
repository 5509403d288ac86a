// Settles the rows that the screen leaves undecided.
#pragma once
#include "kernels/cuda/accumulate.cuh"
#include "kernels/cuda/scores.cuh"

namespace tessera::kernels::cuda {

struct undecided_row {
  int row;
  float score_limit;  ///< no center above it can be the nearest
};

struct undecided_list {
  undecided_row* rows;
  int* count;
};

/// Scores the listed rows again to find every center under each row's limit, and lets the reference
/// distance choose among those. Adds the number of rows to `rechecked`.
void recheck(const queue& on, const point_rows& rows, const center_table& centers,
             const product_operands& operands, undecided_list undecided, const labeller& out,
             std::int64_t* rechecked);

}  // namespace tessera::kernels::cuda
