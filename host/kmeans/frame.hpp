#pragma once
#include <vector>

#include "host/kmeans/job.hpp"

namespace tessera {

struct frame_choice {
  std::vector<double> middle;  ///< padded
  double scale;
};

/// The screen's frame for a batch, from a small sample. Outliers stay outside it, and cost the rest no
/// precision.
frame_choice choose_frame(const job& work, const kernels::point_rows& rows);

/// A padded point from each of up to `most` groups of rows that lie far apart. Empty if there are none such.
std::vector<double> find_landmarks(const job& work, const kernels::point_rows& rows, int most);

}  // namespace tessera
