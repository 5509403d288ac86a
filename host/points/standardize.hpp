// Standardising columns.
#pragma once
#include <vector>

#include "host/points/job.hpp"

namespace tessera {

/// The weighted mean and standard deviation of each column, over all ranks. It takes three passes on the CPU.
column_scaling measure_scaling(const job& work, row_source& source);

/// Rows in any memory, scaled, as a matrix of `type`: float32 or float64.
matrix scaled(const queue& on, matrix_view rows, const column_scaling& scaling, dtype type);

/// Another source's rows, scaled as they are read. With an empty scaling it is that source.
class scaled_source final : public row_source {
 public:
  /// Throws `input_error` if the scaling does not suit the rows.
  scaled_source(const job& work, row_source& raw, column_scaling scaling);

  const column_scaling& scaling() const { return scaling_; }

  source_shape shape() const override;
  void read(index_t first, index_t count, void* points, double* weights) override;
  std::optional<row_batch> in_memory() const override;

 private:
  queue host_;
  row_source& raw_;
  column_scaling scaling_;
  buffer piece_;
};

}  // namespace tessera
