#include "kernels/cpu/kmeans/duplicate_centers.hpp"

#include <cstring>

#include "host/runtime/checksum.hpp"

namespace tessera::kernels::cpu {

void duplicate_centers::update(const center_table& centers) {
  if (is_duplicate_.empty()) is_duplicate_.assign(centers.k, 1);
  if (!any_) return;

  constexpr int vacant = -1;
  const std::size_t bytes = centers.columns * sizeof(double);
  std::vector<int> seen(std::bit_ceil(2 * is_duplicate_.size()), vacant);  // an open-addressing hash table
  any_ = false;
  for (int center = 0; center < centers.k; ++center) {
    std::size_t slot = checksum(centers[center], bytes) % seen.size();
    while (seen[slot] != vacant && std::memcmp(centers[center], centers[seen[slot]], bytes) != 0)
      slot = (slot + 1) % seen.size();
    if (seen[slot] == vacant) is_duplicate_[center] = 0;
    seen[slot] = center;
    any_ |= !can_win(center);
  }
}

}  // namespace tessera::kernels::cpu
