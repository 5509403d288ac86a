#pragma once
#include <array>
#include <functional>
#include <memory>

#include "host/runtime/queue.hpp"

namespace tessera {

/// Brings data to a GPU on a stream of its own, so that a second thread can do it while kernels run.
/// Host data passes through two pinned buffers: one is filled while the other is copied.
class uploader {
 public:
  /// `piece_bytes` may be 0 if `next_piece` is never called.
  uploader(device gpu, std::size_t piece_bytes);

  /// Returns a queue on this uploader's stream. The GPU is current while that queue lives.
  queue open() const { return queue({gpu_, 1, stream_.get()}); }

  /// Calls `fill(pinned)`, waits for the copies from the other buffer, and returns the filled one.
  const std::byte* next_piece(const queue& opened, const std::function<void(std::byte*)>& fill);

 private:
  device gpu_;
  std::array<std::shared_ptr<void>, 2> pinned_;
  std::shared_ptr<CUstream_st> stream_;
};

}  // namespace tessera
