#include "host/kmeans/lloyd.hpp"

namespace tessera {
namespace {

/// Whether an iteration changed so little that the loop may stop.
class convergence_test {
 public:
  explicit convergence_test(double tolerance) : tolerance_(tolerance) {}

  bool passed(clustering& state, index_t moved) {
    if (moved == 0) return true;
    if (static_cast<double>(moved) > tolerance_ * static_cast<double>(state.data().shape().rows))
      return false;
    // Measuring the error takes a pass. It only falls, so a gain too large for an older error needs none.
    const double gain = state.gain();
    if (gain >= tolerance_ / 10 * error_) return false;
    error_ = state.error();
    return gain < tolerance_ / 10 * error_;
  }

 private:
  double tolerance_;
  double error_ = HUGE_VAL;
};

}  // namespace

lloyd_report run_lloyd(clustering& state, const stop_rule& stop, const progress_reporter& report_progress) {
  convergence_test convergence(stop.tolerance);
  lloyd_report report{.last_pass = state.assign()};
  clustering::pass_report& pass = report.last_pass;
  while (!report.converged && report.iterations < stop.max_iterations) {
    const std::vector<int> were_empty = std::move(pass.empty);
    state.move_centers();
    const int refilled = state.refill(were_empty);
    pass = state.assign();

    ++report.iterations;
    report.converged =
        refilled == 0 && pass.empty.size() <= were_empty.size() && convergence.passed(state, pass.moved);
    report_progress({.at = kmeans_progress::stage::iterating,
                     .done = report.iterations,
                     .total = stop.max_iterations,
                     .moved = pass.moved,
                     .rechecked = pass.rechecked});
  }
  return report;
}

}  // namespace tessera
