// A center that equals one with a lower index can never win. Screened, it would tie with that one for all of
// its rows, and send them to the recheck.
#pragma once
#include <vector>

#include "kernels/common/kmeans/views.hpp"

namespace tessera::kernels::cpu {

/// Duplicates come from seeding. A center that was once unique is never marked as a duplicate again, which
/// skipping relies on.
class duplicate_centers {
 public:
  /// Call it before each pass.
  void update(const center_table& centers);

  bool can_win(int center) const { return is_duplicate_[center] == 0; }

 private:
  std::vector<std::uint8_t> is_duplicate_;
  bool any_ = true;
};

}  // namespace tessera::kernels::cpu
