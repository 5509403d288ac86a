#pragma once
#include <functional>
#include <optional>

#include "host/kmeans/clustering.hpp"
#include "host/kmeans/methods/method.hpp"

namespace tessera {

/// The best of a fit's starts.
struct best_start {
  struct labelling {
    label_store labels;
    clustering::pass_report pass;
  };

  start_state state;
  std::vector<double> errors;     ///< see `kmeans_model::errors`
  std::optional<labelling> last;  ///< empty unless the last start was the best
  double seed_seconds = 0;        ///< of all starts
};

/// What the starts will ask of the rows and of the device's memory.
workload plan_starts(const job& work, const job_shape& shape, const method_setup& setup);

/// Runs all the starts for one k, with their checkpoints. `then` gets the best while cancelling still leaves
/// a checkpoint.
void run_starts(dataset& data, const method_setup& setup, const std::function<void(best_start&)>& then);

/// The model but for its labels, which `best.last` then holds.
kmeans_model model_of_best(dataset& data, const kmeans_options& options, best_start& best);

}  // namespace tessera
