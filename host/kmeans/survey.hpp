#pragma once
#include "host/kmeans/job.hpp"

namespace tessera {

struct survey_result {
  kernels::findings points;
  kernels::findings weights;

  void merge(const survey_result& other) {
    points.merge(other.points);
    weights.merge(other.weights);
  }
};

/// Looks at every value of a batch. Throws `input_error` for the first row or weight that cannot be used.
survey_result survey(const job& work, const kernels::point_rows& rows, metric measure, bool standardized);

}  // namespace tessera
