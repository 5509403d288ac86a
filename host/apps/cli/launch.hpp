// Started by mpirun or srun, the processes of `kmeans` and `predict` are one job, for which rank 0 speaks.
// A process that was started alone is a job of one rank.
#pragma once
#include <functional>
#include <optional>
#include <span>

#include <tessera/io.hpp>
#include <tessera/ranks.hpp>

namespace tessera::cli {

/// Keeps MPI running, if it was started, until failures have been reported.
class launch {
 public:
  launch() = default;
  ~launch();
  launch(const launch&) = delete;
  launch& operator=(const launch&) = delete;

  /// Runs `command` on all ranks, or on rank 0 if it is not one that ranks share.
  void run(std::span<char*> arguments, const std::function<void()>& command);

 private:
  void (*stop_mpi_)() = nullptr;
};

/// The group is empty for a process that is alone.
const std::optional<rank_group>& launched_ranks();

bool is_first_rank();

/// Chooses this process's device, threads and memory. Throws `device_error` for a missing GPU.
execution take_place(const execution& wanted);

process_share share_of_input();

struct row_tally {
  index_t before;  ///< on lower ranks
  index_t total;
};
row_tally tally(index_t own_rows);

kmeans_model kmeans_of_job(row_source& points, const kmeans_options& options, const execution& how);
void predict_of_job(row_source& points, matrix_view centers, const prediction_sink& take,
                    const stream_predict_options& options, const execution& how);

}  // namespace tessera::cli
