// The calls that need nvcc, apart from GoogleTest, which it compiles slowly.
#pragma once
#include <tessera/sharded.hpp>

namespace tessera::testing {

/// `digits` tells in which order items were combined, and `sum` how they were grouped.
struct tally {
  int key;
  int count;
  std::uint64_t digits;
  double sum;

  friend bool operator==(const tally&, const tally&) = default;
};

TESSERA_HOST_DEVICE inline tally tally_number(index_t i) {
  return {static_cast<int>(i * i % 23) - 5, 1, static_cast<std::uint64_t>(i),
          1 / (1.0 + static_cast<double>(i))};
}

TESSERA_HOST_DEVICE inline tally append(tally front, const tally& back) {
  for (int i = 0; i < back.count; ++i) front.digits *= 3;
  return {front.key, front.count + back.count, front.digits + back.digits, front.sum + back.sum};
}

sharded<tally> generate_tallies(const rank_group& ranks, index_t count);
sharded<tally> append_by_key(const sharded<tally>& items);
/// Maps each item to its count, replaces each count with the sum of those from 2 before to 1 after, and adds
/// all.
int add_windows_of_counts(const sharded<tally>& items);

/// Each element becomes its index, or -1 if no element lies before it.
sharded<int> positions_by_stencil(const sharded<int>& line);
/// Each element becomes the number of its record.
sharded<int> record_numbers(const sharded<int>& rows);
sharded<int> values_from(const sharded<int>& line, int least);
sharded<int> rows_with_sums_above(const sharded<int>& rows, int bound);

}  // namespace tessera::testing
