#pragma once
#include <tessera/error.hpp>
#include <tessera/kmeans.hpp>

namespace tessera {

/// Tells the caller's callback how far one start has come, and throws if it asks to stop.
struct progress_reporter {
  const std::function<bool(const kmeans_progress&)>& callback;
  int restart;

  void operator()(kmeans_progress progress) const {
    progress.restart = restart;
    if (callback && !callback(progress)) throw cancelled("k-means was cancelled");
  }
};

}  // namespace tessera
