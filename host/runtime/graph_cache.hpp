#pragma once
#include <cstdint>
#include <functional>
#include <vector>

#include "host/runtime/gpu_graph.hpp"
#include "host/runtime/queue.hpp"

namespace tessera {

/// The body of a loop: some queued work, and then a wait for a few results. On a GPU they come back through
/// pinned memory, and work that repeats itself is replayed as one graph.
class graph_cache {
 public:
  /// `queue_work` returns whether every later call would queue the same work on the same memory.
  /// From then on it may not be called, so assign a new `replay` if that stops being true.
  std::vector<std::int64_t> run(const queue& on, const std::function<bool()>& queue_work,
                                const std::int64_t* results, index_t count);

 private:
  std::shared_ptr<void> pinned_results_;
  int repeats_ = 0;
  /// A short loop would not repay a graph, and a long one takes its decisions in its first few rounds. A
  /// capture that is spoilt, as it is by a wait, is tried ever more rarely.
  int record_after_ = 4;
  gpu::graph graph_;
};

}  // namespace tessera
