#pragma once
#include <cstdint>

#include "host/points/job.hpp"

namespace tessera {

/// Notices that another thread, a callback or a shared file has changed rows in the caller's host memory. It
/// compares up to 1 MiB of the points and of the weights, evenly spread, so that it costs no pass over them.
class change_watch {
 public:
  change_watch(const job& work, const row_source& source);

  /// Throws `input_error` if they differ from when this was made.
  void check() const;

 private:
  std::uint64_t sample() const;

  row_batch rows_;
  std::uint64_t first_sample_ = 0;
};

}  // namespace tessera
