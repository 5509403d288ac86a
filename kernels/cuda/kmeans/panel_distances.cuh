// Reference distances where a lane owns a point of a panel, and the centers are broadcast to the warp.
#pragma once
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels::cuda {

/// Calls `take(center, distance)` for the centers from `begin` to `end`, in ascending order. The partial sums
/// for four centers at a time are in registers.
template <class Take>
__device__ void for_each_distance(point_panels panels, index_t point, const center_table& centers, int begin,
                                  int end, Take take) {
  constexpr int at_once = 4;
  const double* values = &panels(point, 0);
  for (int group = begin; group < end; group += at_once) {
    double sums[at_once][partial_sums] = {};
    for (int first = 0; first < panels.columns; first += partial_sums) {
      double x[partial_sums];
#pragma unroll
      for (int s = 0; s < partial_sums; ++s)
        x[s] = first + s < panels.columns ? values[index_t{first + s} * point_panels::height] : 0;
#pragma unroll
      for (int c = 0; c < at_once; ++c) {
        const auto* center = static_cast<const double*>(
            __builtin_assume_aligned(centers[min(group + c, end - 1)] + first, 16));
#pragma unroll
        for (int s = 0; s < partial_sums; ++s) sums[c][s] = add_square(sums[c][s], x[s] - center[s]);
      }
    }
#pragma unroll
    for (int c = 0; c < at_once; ++c)
      if (group + c < end) take(group + c, fold<partial_sums>(sums[c]));
  }
}

}  // namespace tessera::kernels::cuda
