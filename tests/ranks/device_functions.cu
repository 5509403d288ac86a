#include "tests/ranks/device_functions.hpp"

namespace tessera::testing {

sharded<tally> generate_tallies(const rank_group& ranks, index_t count) {
  return generate(ranks, count, [] TESSERA_HOST_DEVICE(index_t i) { return tally_number(i); });
}

sharded<tally> append_by_key(const sharded<tally>& items) {
  return reduce_by_key(
      items, [] TESSERA_HOST_DEVICE(const tally& item) { return item.key; },
      [] TESSERA_HOST_DEVICE(const tally& front, const tally& back) { return append(front, back); });
}

int add_windows_of_counts(const sharded<tally>& items) {
  const auto counts = map(items, [] TESSERA_HOST_DEVICE(const tally& item) { return item.count; });
  const auto windows = map_stencil(
      counts, [] TESSERA_HOST_DEVICE(window<int, 1> near) { return near(-2) + near(-1) + near(0) + near(1); },
      {.radius = {2}, .border = border::constant});
  return reduce(windows, [] TESSERA_HOST_DEVICE(int a, int b) { return a + b; }).item();
}

}  // namespace tessera::testing
