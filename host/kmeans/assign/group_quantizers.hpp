// Tight clusters that lie far apart defeat a single quantizer: 16 bits cannot tell the centers within one
// apart, and all its rows take the exact path. So the rows are put in groups, each with its own quantizer.
#pragma once
#include <memory>

#include "host/points/job.hpp"

namespace tessera {

/// Decides for one dataset whether its rows are screened in groups.
class group_quantizers {
 public:
  /// `fit_a_batch` says that the budget has room for the groups of one batch at a time.
  group_quantizers(const job& work, bool fit_a_batch) : job_(work), fit_a_batch_(fit_a_batch) {}

  /// What the groups take: the rows once more, their 16-bit copies with padding, and their order.
  static index_t bytes_per_row(index_t row_bytes, index_t copy_bytes) {
    return row_bytes + copy_bytes * 3 / 2 + 32;
  }

  /// The back end's screen, which turns to groups after a pass that rechecked many rows. It keeps them in a
  /// batch's cache, so every screen of the dataset must come from here.
  std::unique_ptr<kernels::assigner> make_screened(const kernels::assign_plan& plan);

 private:
  class grouping_assigner;

  const job& job_;
  bool fit_a_batch_;
  bool searched_ = false;
  int groups_ = 0;
  buffer landmarks_;  ///< a point of each group
};

}  // namespace tessera
