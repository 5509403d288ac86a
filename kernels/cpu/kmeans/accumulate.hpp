// Keeps the clusters' sums in step with the labels, by moving only the rows whose label changes.
#pragma once
#include <functional>

#include "host/runtime/queue.hpp"
#include "host/runtime/workers.hpp"
#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels::cpu {

/// One thread's part in a pass: it is told each row's nearest center.
class labeller {
 public:
  virtual ~labeller() = default;

  /// Row `first + i` gets the label `nearest[i]`, for i below `count`. `no_label` leaves a row as it is.
  virtual void relabel(int first, int count, const label_t* nearest) = 0;
  /// Does the same for a list of rows.
  virtual void relabel(const int* rows, int count, const label_t* nearest) = 0;
  virtual void count_rechecked(int rows) = 0;
};

/// Runs `worker` on each thread of a pass over `count` units of work, and completes the sums.
void run_pass(const queue& on, const point_rows& rows, label_t* labels, const cluster_sums& sums,
              index_t count, index_t chunk_size, const std::function<void(work_share&, labeller&)>& worker);

}  // namespace tessera::kernels::cpu
