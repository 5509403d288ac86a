// Makes one allocation of host memory fail, by `new` or by `posix_memalign`, on whichever thread it is made.
#pragma once

namespace tessera::testing {

class failing_heap {
 public:
  /// So many allocations succeed first.
  explicit failing_heap(long successes);
  ~failing_heap();
  failing_heap(const failing_heap&) = delete;
  failing_heap& operator=(const failing_heap&) = delete;

  static bool has_failed();
  /// Blocks that `new` has given and `delete` has not taken back.
  static long live_blocks();
};

}  // namespace tessera::testing
