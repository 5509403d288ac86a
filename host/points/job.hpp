#pragma once
#include <cstdlib>
#include <functional>
#include <string>

#include <tessera/source.hpp>

#include "host/comm/communicator.hpp"
#include "host/points/progress.hpp"
#include "host/runtime/float_mode.hpp"
#include "host/runtime/queue.hpp"
#include "kernels/backend.hpp"

namespace tessera {

/// Where one rank's part of a call runs, and with whom.
struct job {
  job(const execution& resolved, communicator& ranks)
      : job(resolved, ranks, kernels::backend_for(resolved.device)) {}
  job(const execution& resolved, communicator& ranks, const kernels::backend& backend)
      : queue(resolved), backend(backend), ranks(ranks) {}

  default_float_mode mode;
  tessera::queue queue;
  const kernels::backend& backend;
  communicator& ranks;
  /// A job on a sample shares that of the whole.
  std::shared_ptr<progress_reporter> progress = std::make_shared<progress_reporter>();
  /// Unless 0, the budget: a larger job has set it aside, so the system would count it as taken.
  index_t granted_bytes = 0;
  /// Kernels number the rows of a batch with an int, and some of their scratch memory grows with it.
  index_t max_batch_rows = index_t{1} << 26;
  /// A sample with fewer multiply-adds in a pass goes to the CPU, whose whole pass is shorter than a GPU's
  /// waits.
  index_t least_gpu_work = index_t{1} << 25;
  /// See `screen_bound::enabled`.
  bool bound = true;
  /// See `assign_plan::gpu_tuning`.
  std::string gpu_tuning =
      std::getenv("TESSERA_GPU_TUNING") != nullptr ? std::getenv("TESSERA_GPU_TUNING") : "";
};

class rank_group;
class row_source;

using job_step = std::function<void(const job&)>;

/// On the one device that `how` chooses for these rows.
void run_alone(const row_source& source, const execution& how, const job_step& run);
void run_as_rank(const rank_group& ranks, const job_step& run);

/// The rows of a whole job, as one rank knows them.
struct job_shape {
  dtype type;
  int columns;
  bool weighted;
  index_t rows;       ///< of all ranks
  index_t first_row;  ///< this rank's
  index_t own_rows;
  bool standardized = false;  ///< so a refusal must not speak of the values as the caller's own

  index_t row_bytes() const { return columns * static_cast<index_t>(size_of(type)); }
};

/// Throws `input_error` on all ranks if their rows differ in kind. A rank with no rows need not say whether
/// they are weighted, nor, with 0 columns, what they would look like.
job_shape shape_of_job(const job& work, const row_source& source);

/// Runs `step`, which fills in the shape that it is given. A refusal of this rank's rows or weights is thrown
/// again with the place that `source` has for them.
void with_source_places(const row_source& source, const std::function<void(job_shape&)>& step);

}  // namespace tessera
