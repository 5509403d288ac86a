// The job's output folder, and the rules for replacing an earlier run in it.
#pragma once
#include <tessera/mahout.hpp>

#include "host/mahout/clusters.hpp"

namespace tessera::mahout {

class run_folder {
 public:
  /// Changes nothing yet. Refuses to replace an earlier run without `overwrite`, and anything that is read.
  explicit run_folder(job_options options);

  /// Takes the folder for this run alone, replaces all of the earlier run by clusters-0 in one step, and
  /// writes the seeds if they were drawn.
  void begin(const seeds& start);
  void write_iteration(int iteration, bool last, const std::vector<cluster>& clusters) const;
  /// Labels the rows, in clusteredPoints.
  void write_points(points& input, const std::vector<cluster>& clusters, measure distance,
                    const execution& how) const;

 private:
  void find_earlier();
  void check_seed_folder();

  cleanup_list own_cleanup_;
  job_options options_;
  std::filesystem::path folder_;
  std::filesystem::path seed_file_;
  std::vector<std::filesystem::path> earlier_;
  std::optional<output_files> claim_;
};

}  // namespace tessera::mahout
