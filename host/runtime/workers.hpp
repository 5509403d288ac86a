// CPU threads that share a range of work.
#pragma once
#include <algorithm>
#include <atomic>
#include <functional>

#include <tessera/element.hpp>

namespace tessera {

/// Hands out consecutive chunks of [0, count) to whoever asks next.
class work_share {
 public:
  struct chunk {
    index_t begin;
    index_t end;

    explicit operator bool() const { return begin < end; }
  };

  work_share(index_t count, index_t chunk_size)
      : count_(count), chunk_size_(std::max<index_t>(chunk_size, 1)) {}

  index_t chunks() const { return (count_ + chunk_size_ - 1) / chunk_size_; }

  /// An empty chunk once all are taken.
  chunk claim() {
    const index_t begin = next_.fetch_add(chunk_size_, std::memory_order_relaxed);
    return {begin, std::min(begin + chunk_size_, count_)};
  }

 private:
  index_t count_;
  index_t chunk_size_;
  alignas(64) std::atomic<index_t> next_ = 0;
};

/// Runs `worker` once on each of up to `threads` threads, and rethrows the first exception of any.
void run_workers(int threads, index_t count, index_t chunk_size,
                 const std::function<void(work_share&)>& worker);

}  // namespace tessera
