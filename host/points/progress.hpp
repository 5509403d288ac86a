#pragma once
#include <chrono>

#include <tessera/error.hpp>
#include <tessera/kmeans.hpp>

#include "host/runtime/float_mode.hpp"

namespace tessera {

/// For a copy of the options. It calls the caller's own object, which may have state.
inline progress_callback by_reference(const progress_callback& callback) {
  return callback ? progress_callback(std::cref(callback)) : nullptr;
}

/// A job's one cancel token. It tells the caller's callback how far the job has come, and throws `cancelled`
/// if that asks to stop. Only the calling thread may use it.
class progress_reporter {
 public:
  /// `callback` must outlive the work that it follows.
  void listen(const progress_callback& callback, int k,
              kmeans_progress::stage first = kmeans_progress::stage::seeding) {
    callback_ = callback ? &callback : nullptr;
    latest_ = {.at = first, .total = k, .k = k};
  }

  bool wanted() const { return callback_ != nullptr; }
  void begin_start(int k, int restart) {
    latest_.k = k;
    latest_.restart = restart;
  }

  void report(kmeans_progress progress) {
    progress.restart = latest_.restart;
    progress.k = latest_.k;
    latest_ = progress;
    told_ = std::chrono::steady_clock::now();
    const default_float_mode mode;  // undoes what the callback may set
    if (wanted() && !(*callback_)(progress)) throw cancelled("k-means was cancelled");
  }

  void report_seeds(index_t chosen) {
    report({.at = kmeans_progress::stage::seeding, .done = chosen, .total = latest_.k});
  }

  /// Repeats the last report if it is old, so that long work can be cancelled.
  void poll() {
    if (wanted() && std::chrono::steady_clock::now() - told_ > std::chrono::milliseconds(100))
      report(latest_);
  }

 private:
  const progress_callback* callback_ = nullptr;
  kmeans_progress latest_ = {};
  std::chrono::steady_clock::time_point told_ = std::chrono::steady_clock::now();
};

}  // namespace tessera
