// Decides when a batch probes whether skipping would pay, on either back end.
#pragma once

namespace tessera::kernels {

class skip_schedule {
 public:
  int passes() const { return passes_; }
  void count_pass() { ++passes_; }

  /// Reordering costs as much as `cost` passes. A probe is due only once the run has cost that much, and only
  /// if enough of the `most` passes remain to repay it.
  bool probe_due(int most, double cost) const {
    return passes_ >= next_probe_ && passes_ >= cost && most - passes_ >= 2 + 2.5 * cost;
  }

  /// Probes back off exponentially, so that together they cost little. A near miss is retried sooner, since
  /// the centers slow down.
  void postpone(bool near_miss) { next_probe_ = passes_ * (near_miss ? 2 : 4); }

  /// The passes just after a probe may cost more than they save, while the centers still move far.
  bool on_trial() const { return passes_ <= next_probe_ + 2; }

 private:
  int passes_ = 0;
  int next_probe_ = 0;
};

}  // namespace tessera::kernels
