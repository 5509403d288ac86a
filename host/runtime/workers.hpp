// CPU threads that share a range of work.
#pragma once
#include <algorithm>
#include <atomic>
#include <functional>
#include <future>

#include <tessera/element.hpp>

namespace tessera {

/// For `std::async`: where no thread can be started, the work is done by whoever waits for it.
inline constexpr std::launch in_background = std::launch::async | std::launch::deferred;

/// One thread's access to consecutive chunks of [0, count), which go to whoever asks next.
class work_share {
 public:
  struct chunk {
    index_t begin;
    index_t end;

    explicit operator bool() const { return begin < end; }
  };

  work_share(std::atomic<index_t>& next, index_t count, index_t chunk_size)
      : next_(next), count_(count), chunk_size_(chunk_size) {}

  /// An empty chunk once all are taken.
  chunk claim() {
    latest_ = next_.fetch_add(chunk_size_, std::memory_order_relaxed);
    return {latest_, std::min(latest_ + chunk_size_, count_)};
  }

  /// Where this thread's last chunk begins.
  index_t latest() const { return latest_; }

 private:
  std::atomic<index_t>& next_;
  index_t count_;
  index_t chunk_size_;
  index_t latest_ = 0;
};

/// Runs `worker`, which claims chunks until none is left, on up to `threads` threads in the default
/// floating-point mode. After an exception no chunk is begun, and that of the earliest chunk is rethrown, as
/// on one thread.
void run_workers(int threads, index_t count, index_t chunk_size,
                 const std::function<void(work_share&)>& worker);

/// Calls `body(begin, end)` for each chunk of [0, count), with the threads and exceptions of `run_workers`.
template <class Body>
void parallel_for(int threads, index_t count, index_t chunk_size, const Body& body) {
  run_workers(threads, count, chunk_size, [&](work_share& work) {
    while (const work_share::chunk next = work.claim()) body(next.begin, next.end);
  });
}

}  // namespace tessera
