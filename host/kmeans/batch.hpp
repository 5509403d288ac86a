#pragma once
#include <vector>

#include "host/kmeans/job.hpp"
#include "host/kmeans/source.hpp"

namespace tessera {

/// A matrix of any type and place, as rows of `pitch` doubles on the host.
std::vector<double> widened(const queue& on, matrix_view values, int pitch);

/// Panels in device memory, as padded rows on the host.
std::vector<double> download_points(const queue& on, kernels::point_panels panels, index_t count);

/// One batch of rows where the kernels can reach it. Rows that are there already are not copied.
class device_batch {
 public:
  struct survey_result {
    kernels::findings points;
    kernels::findings weights;
  };

  /// `first` is the number of the batch's first row in the whole job.
  device_batch(const job& work, const row_batch& source, index_t first, metric measure);

  const kernels::point_rows& rows() const { return rows_; }
  const kernels::rounded_batch& rounded() const { return rounded_; }

  /// Throws `input_error` for the first row or weight that cannot be used.
  survey_result survey() const;

  /// Makes the 16-bit copy, if the assigner needs one.
  void round_for(kernels::assigner& assigner);

 private:
  const job* job_;
  kernels::point_rows rows_;
  buffer points_;
  buffer weights_;
  buffer norms_;
  kernels::rounded_batch rounded_;
};

}  // namespace tessera
