#pragma once
#include "host/points/center_matrix.hpp"
#include "host/points/job.hpp"

namespace tessera {

struct quantizer_choice {
  center_matrix offset;  ///< one row
  double scale;
};

/// The offset and scale of a batch's narrow copy, from a small sample. Outliers stay outside their range, and
/// so cost the other rows no precision.
quantizer_choice choose_quantizer(const job& work, const kernels::point_rows& rows);

/// A point from each of up to `most` groups of rows that lie far apart. Empty if there are none such.
center_matrix find_landmarks(const job& work, const kernels::point_rows& rows, int most);

}  // namespace tessera
