#pragma once
#include <cstdint>
#include <functional>
#include <vector>

#include "host/runtime/gpu_graph.hpp"
#include "host/runtime/queue.hpp"

namespace tessera {

/// Runs the body of a loop: it queues some work, and waits for a few results. On a GPU they come back through
/// pinned memory, and work that repeats itself is replayed as one CUDA graph.
class graph_cache {
 public:
  /// `queue_work` returns whether every later call would queue the same work on the same memory. From then on
  /// it may not be called, so assign a new `graph_cache` if that stops being true.
  std::vector<std::int64_t> run(const queue& on, const std::function<bool()>& queue_work,
                                const std::int64_t* results, index_t count);

 private:
  std::shared_ptr<void> pinned_results_;
  int repeats_ = 0;
  /// A short loop would not repay a graph, and a long one settles in its first few rounds. A capture that
  /// fails, as it does at a wait, is retried with exponential backoff.
  int record_after_ = 4;
  gpu::graph graph_;
};

}  // namespace tessera
