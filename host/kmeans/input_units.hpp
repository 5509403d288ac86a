#pragma once
#include <tessera/kmeans.hpp>

namespace tessera {

/// Centers as float64, with `scaling` undone.
inline matrix in_input_units(const matrix& centers, const column_scaling& scaling) {
  matrix result(dtype::float64, centers.rows(), centers.columns());
  double* out = result.values<double>().data();
  for (index_t i = 0; i < centers.rows(); ++i)
    for (index_t j = 0; j < centers.columns(); ++j)
      *out++ =
          scaling.means.empty() ? centers(i, j) : centers(i, j) * scaling.deviations[j] + scaling.means[j];
  return result;
}

}  // namespace tessera
