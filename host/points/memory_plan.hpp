// How a job's rows are cut into batches, and what stays in memory between passes.
#pragma once
#include "host/points/job.hpp"

namespace tessera {

/// What a job will ask of its rows.
struct workload {
  metric measure;
  int k;                ///< the most centers at any time
  index_t other_bytes;  ///< of centers, sums and samples
  int most_passes =
      std::numeric_limits<int>::max();  ///< that label the rows, for one set of starting centers
  bool single_pass = false;             ///< the rows are read once in all
  bool planned_for = false;             ///< a larger job has set its memory aside
  int callers_k = 0;                    ///< for messages, if seeding makes `k` another
  index_t sample_bytes = 0;  ///< wanted beyond `other_bytes`, for a sample that can be streamed without them
};

/// The bytes that a row takes on the device, by use.
struct row_costs {
  index_t loaded;  ///< its values and weight, unless they are the caller's
  index_t norm;
  index_t copy;
};

struct memory_plan {
  index_t batch_rows;
  bool keeps_labels;
  index_t copy_rows;            ///< so many rows from the first on keep their 16-bit copy,
  index_t loaded_rows;          ///< and so many their values
  index_t spare_per_row = 0;    ///< what is left when everything stays
  index_t sample_bytes = 0;     ///< granted
  bool groups_a_batch = false;  ///< there is room for the `group_quantizers` of one batch
};

/// Throws `memory_error`, with the bytes needed, if not even the smallest batch fits.
memory_plan plan_memory(const job& work, const job_shape& shape, const workload& load,
                        const row_costs& costs);

}  // namespace tessera
