#pragma once
#include <tessera/io.hpp>

#include "host/apps/plot/figure.hpp"

namespace tessera::cli {

/// Collects the rows that a plot shows, which are the same however the input is streamed or shared.
/// All ranks construct it and finish it together.
class plot_sampler {
 public:
  explicit plot_sampler(file_source& points);

  /// As a `label_sink`.
  void take_labels(index_t first_row, std::span<const label_t> labels);
  plot::row_sample finish();

 private:
  std::vector<double> read_own_rows();

  file_source& points_;
  index_t first_row_;
  std::vector<index_t> own_rows_;  // numbered through the whole job
  std::vector<label_t> labels_;
};

}  // namespace tessera::cli
