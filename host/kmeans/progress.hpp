#pragma once
#include <chrono>

#include <tessera/error.hpp>
#include <tessera/kmeans.hpp>

#include "host/runtime/float_mode.hpp"

namespace tessera {

/// Tells the caller's callback how far a fit has come, and throws `cancelled` if it asks to stop.
class progress_reporter {
 public:
  explicit progress_reporter(const kmeans_options& options, int k)
      : callback_(options.on_progress), latest_{.at = kmeans_progress::stage::seeding, .total = k, .k = k} {}

  bool wanted() const { return static_cast<bool>(callback_); }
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
    if (callback_ && !callback_(progress)) throw cancelled("k-means was cancelled");
  }

  /// Repeats the last report if it is old, so that a long pass can be cancelled.
  void remind() {
    if (std::chrono::steady_clock::now() - told_ > std::chrono::milliseconds(500)) report(latest_);
  }

 private:
  const std::function<bool(const kmeans_progress&)>& callback_;
  kmeans_progress latest_;
  std::chrono::steady_clock::time_point told_ = std::chrono::steady_clock::now();
};

}  // namespace tessera
