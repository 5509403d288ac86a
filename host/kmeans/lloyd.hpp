// The one k-means loop (Lloyd, 1982).
#pragma once
#include "host/kmeans/clustering.hpp"

namespace tessera {

struct lloyd_report {
  int iterations = 0;
  bool converged = false;
  clustering::pass_report last_pass = {};
};

/// How centers move, and when the loop may stop.
class lloyd_rules {
 public:
  virtual ~lloyd_rules() = default;

  /// Moves the centers. Returns false if they are final, and their labels are not wanted.
  virtual bool update(clustering& state, const clustering::pass_report& pass) = 0;

  /// Whether the pass after an update changed so little that the loop may stop.
  virtual bool settled(clustering& state, const clustering::pass_report& pass) = 0;
};

/// The rules that `kmeans_options` describes: means, refilling, and a tolerance.
class standard_rules final : public lloyd_rules {
 public:
  /// `error` is the last one that was measured, and is kept up to date.
  /// `history`, unless it is null, gets the error before each update.
  standard_rules(double tolerance, double& error, std::vector<double>* history = nullptr)
      : tolerance_(tolerance), error_(error), history_(history) {}

  bool update(clustering& state, const clustering::pass_report& pass) override;
  bool settled(clustering& state, const clustering::pass_report& pass) override;

 private:
  double tolerance_;
  double& error_;
  std::vector<double>* history_;
  std::size_t were_empty_ = 0;
  int refilled_ = 0;
};

/// Goes on from the centers of `state`, which `report.iterations` updates have led to.
lloyd_report run_lloyd(clustering& state, lloyd_rules& rules, int max_iterations, lloyd_report report = {},
                       const std::function<void(const lloyd_report&)>& after_iteration = {});

}  // namespace tessera
