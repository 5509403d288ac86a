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

sharded<int> positions_by_stencil(const sharded<int>& line) {
  return map_stencil(line,
                     [] TESSERA_HOST_DEVICE(window<int, 1> near) -> int {
                       return near.contains(-1) ? near.position(0) : -1;
                     },
                     {.border = border::wrap});
}

sharded<int> record_numbers(const sharded<int>& rows) {
  return map(rows, [] TESSERA_HOST_DEVICE(team group, tile<const int, 1> in, tile<int, 1> out) {
    group.fill(out, [&](int) { return static_cast<int>(in.record); });
  });
}

sharded<int> values_from(const sharded<int>& line, int least) {
  const auto keep = [least] TESSERA_HOST_DEVICE(int value) { return value >= least; };
  return map_parts(line, [&](const array<int>& own) { return filter(own, keep); });
}

sharded<int> rows_with_sums_above(const sharded<int>& rows, int bound) {
  const auto keep = [bound] TESSERA_HOST_DEVICE(team, tile<const int, 1> row) {
    return row(0) + row(1) > bound;
  };
  return map_parts(rows, [&](const array<int>& own) { return filter(own, keep); });
}

}  // namespace tessera::testing
