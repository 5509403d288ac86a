// When a batch looks at whether skipping would pay, on either back end.
#pragma once

namespace tessera::kernels {

class skip_schedule {
 public:
  int passes() const { return passes_; }
  void count_pass() { ++passes_; }

  /// Reordering costs as much as `cost` passes. It waits until the run has cost as much, and needs enough of
  /// the `most` passes still to come to be earned back.
  bool probe_due(int most, double cost) const {
    return passes_ >= next_probe_ && passes_ >= cost && most - passes_ >= 2 + 2.5 * cost;
  }

  /// Probes thin out, so that together they cost little. One that only just failed is soon repeated, since
  /// centers slow down.
  void postpone(bool near_miss) { next_probe_ = passes_ * (near_miss ? 2 : 4); }

  /// The passes just after a probe may cost more than they save, while centers still leap.
  bool on_trial() const { return passes_ <= next_probe_ + 2; }

 private:
  int passes_ = 0;
  int next_probe_ = 0;
};

}  // namespace tessera::kernels
