#pragma once
#include <memory>

#include "host/points/dataset.hpp"

namespace tessera {

/// Finds the nearest of k centers for a dataset's batches, with the back end's quickest way for that shape.
/// It owns the narrow copy of the rows that a screen reads. The copy is kept in the dataset's
/// `assigner_cache`, since it does not depend on the centers and so serves every later assigner.
class assigner {
 public:
  /// `load`, with the memory that assigners will take for each row.
  static workload plan(const job& work, const job_shape& shape, workload load);

  assigner(dataset& data, int k);

  /// Writes the labels of a batch.
  void search(const kernels::point_rows& rows, const kernels::center_table& centers, label_t* labels);

  /// A search that also moves each row whose label changes from one of the sums to the other. The kernels do
  /// both while a row is in cache. `first_pass` says that `labels` holds none yet.
  void search_and_sum(const kernels::point_rows& rows, const kernels::center_table& centers, label_t* labels,
                      const kernels::cluster_sums& sums, bool first_pass);

  /// Whether the next call for the last batch would queue the same work on the same memory.
  bool repeats() const { return repeats_; }
  kernels::assigner& kernel() const { return *kernel_; }
  /// The narrow copy of a batch, which is made now unless it is kept. Only for a screen.
  kernels::rounded_batch narrow_copy(const kernels::point_rows& rows);

 private:
  struct narrow_copies;

  dataset& data_;
  narrow_copies* copies_ = nullptr;  ///< null unless the kernel is a screen
  std::unique_ptr<kernels::assigner> kernel_;
  buffer counters_;
  bool repeats_ = true;
};

}  // namespace tessera
