#include "host/runtime/graph_cache.hpp"

#include "host/runtime/batched_launch.hpp"

namespace tessera {
std::vector<std::int64_t> graph_cache::run(const queue& on, const std::function<bool()>& queue_work,
                                           const std::int64_t* results, index_t count) {
  const std::size_t bytes = count * sizeof(std::int64_t);
  if (!on.where().is_cuda() || bytes > gpu::pinned_result_bytes || batched_launch::current() != nullptr) {
    queue_work();
    return on.download(results, count);
  }

  if (!pinned_results_) pinned_results_ = gpu::pinned_results();
  const auto queue_all = [&] {
    repeats_ = queue_work() ? repeats_ + 1 : 0;
    gpu::copy_rows(pinned_results_.get(), bytes, results, bytes, bytes, 1, on.stream());
  };
  if (!graph_ && repeats_ >= record_after_) {
    record_after_ = 2 * repeats_ + 1;
    graph_ = gpu::record(on.stream(), queue_all);
    if (repeats_ == 0) graph_ = nullptr;
  }
  if (graph_)
    gpu::launch(graph_, on.stream());
  else
    queue_all();
  on.wait();
  const auto* landed = static_cast<const std::int64_t*>(pinned_results_.get());
  return {landed, landed + count};
}

}  // namespace tessera
