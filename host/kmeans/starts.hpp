#pragma once
#include "host/kmeans/lloyd.hpp"
#include "host/kmeans/model/checkpoint.hpp"
#include "host/kmeans/seeding/seeding.hpp"

namespace tessera {

/// All the starts for one k, by any method, with their checkpoints.
class start_runner {
 public:
  struct outcome {
    start_state best;
    std::vector<double> errors;  ///< see `kmeans_model::errors`
    /// Empty unless the dataset's labels are the best start's.
    std::optional<clustering::pass_report> labelling;
    double seed_seconds = 0;
  };

  /// `given` is the initial centers as padded rows, if there are any.
  start_runner(dataset& data, const kmeans_options& options, int k, const std::vector<double>& given,
               progress_reporter& progress);

  /// What the starts will ask of the rows.
  static workload workload_for(const job_shape& shape, const kmeans_options& options, int k);

  /// `then` gets the outcome while cancelling still leaves a checkpoint.
  void run(const std::function<void(outcome&)>& then);

 private:
  void begin_start();
  void iterate();
  void after_iteration(const lloyd_report& report, const std::function<void(const lloyd_report&)>& remember);

  dataset& data_;
  const kmeans_options& options_;
  int k_;
  const std::vector<double>& given_;
  progress_reporter& progress_;
  seeder seeder_;
  checkpointer checkpoints_;
  /// At all times one that a run could be resumed from, though it may lag behind the loop.
  fit_state state_;
  std::vector<double> errors_;
  outcome outcome_;
};

}  // namespace tessera
