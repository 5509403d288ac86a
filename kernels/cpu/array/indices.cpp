#include <algorithm>
#include <numeric>

#include "host/runtime/workers.hpp"
#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::kernels::tiled::cpu {

array<index_t> true_indices(const strided& flags) {
  constexpr index_t chunk = 8192;
  const bool* const mask = flags.as<bool>();
  std::vector<index_t> starts(ceil_div(flags.size(), chunk) + 1);
  parallel_for(flags.how.threads, flags.size(), chunk, [&](index_t begin, index_t end) {
    starts[begin / chunk] = std::accumulate(mask + begin, mask + end, 0);
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), index_t{0});
  const auto indices = array<index_t>::uninitialized({starts.back()}, flags.how);
  parallel_for(flags.how.threads, flags.size(), chunk, [&](index_t begin, index_t end) {
    for (index_t *next = indices.data() + starts[begin / chunk], i = begin; i < end; ++i)
      if (mask[i]) *next++ = i;
  });
  return indices;
}

array<index_t> stable_order(const strided& keys) {
  const auto order = array<index_t>::uninitialized({keys.size()}, keys.how);
  const std::span positions(order.data(), order.size());
  std::ranges::iota(positions, 0);
  std::ranges::stable_sort(positions, {}, [key = keys.as<index_t>()](index_t i) { return key[i]; });
  return order;
}

}  // namespace tessera::kernels::tiled::cpu
