// How a job's rows are cut into batches, and what stays in memory between passes.
#pragma once
#include "host/points/job.hpp"

namespace tessera {

/// What a job will ask of its rows.
struct workload {
  tessera::metric metric = metric::euclidean;
  int k = 1;                ///< the most centers at any time
  index_t other_bytes = 0;  ///< of centers, sums and samples
  /// That label the rows, for one set of starting centers.
  int most_passes = std::numeric_limits<int>::max();
  bool single_pass = false;  ///< the rows are read once in all
  bool planned_for = false;  ///< a larger job has set its memory aside
  int callers_k = 0;         ///< for messages, if seeding makes `k` another
  index_t sample_bytes = 0;  ///< wanted beyond `other_bytes`, for a sample that can be streamed without them

  // `assigner::plan` fills in these two, in bytes a row.
  index_t copy_bytes = 0;   ///< of the assigner's narrow copy
  index_t group_bytes = 0;  ///< more, if it screens the rows in groups
};

struct memory_plan {
  index_t batch_rows;
  bool keeps_labels = false;
  index_t copy_rows = 0;        ///< so many rows from the first on keep their narrow copy,
  index_t loaded_rows = 0;      ///< and so many their values
  index_t spare_per_row = 0;    ///< what is left when everything stays
  index_t sample_bytes = 0;     ///< granted
  bool groups_a_batch = false;  ///< there is room for the `group_bytes` of one batch
};

/// `loaded_bytes` is what a row's values and weight take on the device, unless they are the caller's.
/// Throws `memory_error`, with the bytes needed, if not even the smallest batch fits.
memory_plan plan_memory(const job& work, const job_shape& shape, const workload& load, index_t loaded_bytes);

}  // namespace tessera
