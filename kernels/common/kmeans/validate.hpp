// Validation finds the first unusable row, and the range of bits that exact sums must keep.
#pragma once
#include <limits>

#include "kernels/common/kmeans/exact_sum.hpp"

namespace tessera::kernels {

struct value_limits {
  double lowest;
  double highest;

  TESSERA_INLINE bool admit(double value) const { return value >= lowest && value <= highest; }
};

/// Within these limits no weighted sum of squared distances overflows.
inline constexpr value_limits point_limits{-1e120, 1e120};
inline constexpr value_limits cube_limits{-1e80, 1e80};
inline constexpr value_limits weight_limits{0, 1e30};
inline constexpr int max_columns = 1 << 24;

/// Magnitudes are kept as bits, which order as the values do. Statistics merge in any order.
struct value_stats {
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  index_t first_bad_row = none;
  std::int64_t smallest = none;  ///< among the magnitudes above zero
  std::int64_t largest = 0;
  std::int64_t used_bits = 0;

  TESSERA_INLINE void add(double value) {
    const std::int64_t magnitude = bits_of(value) & none;
    if (magnitude != 0) merge({none, magnitude, magnitude, magnitude});
  }

  TESSERA_INLINE void merge(const value_stats& other) {
    first_bad_row = std::min(first_bad_row, other.first_bad_row);
    smallest = std::min(smallest, other.smallest);
    largest = std::max(largest, other.largest);
    used_bits |= other.used_bits;
  }

  bit_range range() const {
    if (largest == 0) return {0, 0};
    const auto exponent = [](std::int64_t bits) { return std::max(static_cast<int>(bits >> 52), 1) - 1023; };
    const int unused_bits = std::countr_zero(static_cast<std::uint64_t>(used_bits) | std::uint64_t{1} << 52);
    return {exponent(smallest) - 52 + unused_bits, exponent(largest) + 1};
  }
};

}  // namespace tessera::kernels
