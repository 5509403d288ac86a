// What `mahout kmeans` leaves on disk.
#pragma once
#include "host/apps/cli/outputs.hpp"
#include "host/mahout/classify.hpp"

namespace tessera::cli {

struct run_layout {
  std::string output;
  std::string clusters;  ///< the folder of the starting clusters
  bool draws_seeds = false;
  bool overwrite = false;
  bool sequential = false;
  double convergence_delta = 0.5;
};

class run_folder {
 public:
  /// Changes nothing yet. Refuses to replace an earlier run without `overwrite`, and anything that is read.
  run_folder(run_layout layout, std::filesystem::path input);

  /// Takes the folder for this run alone, replaces all of the earlier run by clusters-0 in one step, and
  /// writes the seeds if they were drawn.
  void begin(const mahout::seeds& start);
  void write_iteration(int iteration, bool last, const std::vector<mahout::cluster>& clusters) const;
  /// `classify` gets the sink for the rows of `parts` input files.
  void write_points(index_t parts, const std::function<void(const mahout::point_sink&)>& classify) const;

 private:
  void find_earlier();
  void check_seed_folder();

  run_layout layout_;
  std::filesystem::path input_;
  std::filesystem::path folder_;
  std::filesystem::path seed_file_;
  std::vector<std::filesystem::path> earlier_;
  std::optional<outputs> claim_;
};

}  // namespace tessera::cli
