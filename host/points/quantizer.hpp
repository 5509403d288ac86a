#pragma once
#include <vector>

#include "host/points/job.hpp"

namespace tessera {

struct quantizer_choice {
  std::vector<double> middle;  ///< padded
  double scale;
};

/// The screen's frame for a batch, from a small sample. Outliers stay outside it, and cost the rest no
/// precision.
quantizer_choice choose_quantizer(const job& work, const kernels::point_rows& rows);

/// A padded point from each of up to `most` groups of rows that lie far apart. Empty if there are none such.
std::vector<double> find_landmarks(const job& work, const kernels::point_rows& rows, int most);

}  // namespace tessera
