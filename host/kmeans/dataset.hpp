#pragma once
#include <functional>
#include <span>
#include <vector>

#include "host/kmeans/batch.hpp"

namespace tessera {

/// The rows of a whole job, as one rank knows them.
struct job_shape {
  dtype type;
  int columns;
  bool weighted;
  index_t rows;       ///< of all ranks
  index_t first_row;  ///< this rank's
  index_t own_rows;
};

job_shape agree_on_shape(const job& work, const row_source& source);

/// One rank's rows and their labels, batch by batch, on its device.
class dataset {
 public:
  using visitor = std::function<void(const device_batch&, label_t* labels)>;

  /// Reads and checks every row, and gives it the form that the assigner wants.
  dataset(const job& work, row_source& source, const job_shape& shape, metric measure,
          kernels::assigner& assigner);

  const job_shape& shape() const { return shape_; }
  kernels::bit_range point_range() const { return found_.points.range(); }
  kernels::bit_range weight_range() const { return found_.weights.range(); }

  /// One pass, in the order of the rows.
  void for_each(const visitor& visit) const;

  /// Ascending rows of any ranks, as panels in the device's memory.
  buffer gather(const std::vector<index_t>& rows) const;

  /// Rows of any ranks in any order, as padded points on the host.
  std::vector<double> points(const std::vector<index_t>& rows) const;

 private:
  const job& job_;
  job_shape shape_;
  device_batch::survey_result found_;
  std::vector<device_batch> batches_;
  buffer labels_;
};

}  // namespace tessera
