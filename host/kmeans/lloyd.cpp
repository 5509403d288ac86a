#include "host/kmeans/lloyd.hpp"

#include "host/runtime/trace.hpp"

namespace tessera {

lloyd_report run_lloyd(clustering& state, lloyd_rules& rules, int max_iterations, lloyd_report report,
                       const std::function<void(const lloyd_report&)>& after_iteration) {
  report.last_pass = state.assign();
  while (!report.converged && report.iterations < max_iterations) {
    const traced phase("iteration");
    ++report.iterations;
    if (!rules.update(state, report.last_pass)) break;
    report.last_pass = state.assign();
    report.converged = rules.settled(state, report.last_pass);
    if (after_iteration) after_iteration(report);
  }
  return report;
}

bool standard_rules::update(clustering& state, const clustering::pass_report& pass) {
  if (history_ != nullptr) history_->push_back(state.error());
  const std::vector<int> empty = pass.empty_clusters();
  if (empty.empty())
    state.move_centers_before_assign();
  else
    state.move_centers();
  were_empty_ = empty.size();
  refilled_ = state.refill(empty);
  return true;
}

bool standard_rules::settled(clustering& state, const clustering::pass_report& pass) {
  if (refilled_ > 0 || pass.empty_clusters().size() > were_empty_) return false;
  if (pass.moved == 0) return true;
  if (static_cast<double>(pass.moved) > tolerance_ * static_cast<double>(state.data().shape().rows))
    return false;
  // A mean lowers only a sum of squares, so the other metrics have no gain to wait for.
  if (kernels::formula_of(state.data().metric()) != kernels::formula::squares) return true;

  // Measuring the error takes a pass. It only falls, so a gain too large for an older error needs none.
  const double gain = state.gain();
  if (gain >= tolerance_ / 10 * error_) return false;
  error_ = state.error();
  return gain < tolerance_ / 10 * error_;
}

}  // namespace tessera
