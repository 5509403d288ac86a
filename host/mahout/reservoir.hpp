#pragma once
#include <cstdint>
#include <vector>

namespace tessera::mahout {

/// The rows that Mahout's RandomSeedGenerator draws, in the order of its slots: `k`, or all if there are
/// fewer.
std::vector<std::int32_t> draw_rows(std::int32_t rows, std::int32_t k, std::int64_t seed);

}  // namespace tessera::mahout
