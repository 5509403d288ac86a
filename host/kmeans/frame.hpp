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

}  // namespace tessera
