// Sums of doubles as exact integers, so that the order of addition cannot show in a result.
//
// A value is cut into signed digits on a power-of-two grid, by the pre-rounding of Demmel and Nguyen's
// reproducible summation (2013). Each digit is added to a 64-bit limb, which never has to carry.
#pragma once
#include <algorithm>
#include <bit>

#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels {

/// Values that are multiples of 2^low and at most 2^high in magnitude.
struct bit_range {
  int low;
  int high;

  /// Returns the range of the products.
  friend constexpr bit_range operator*(bit_range a, bit_range b) {
    return {std::max(a.low + b.low, -1074), std::max(a.high + b.high, -1074)};
  }
};

/// The widest range that a grid can cover.
inline constexpr bit_range widest_range{-1074, 960};

/// Double-double arithmetic (Dekker, 1971): value = high + low, with about 106 bits, and high = round(value).
struct double_double {
  double high = 0;
  double low = 0;
};

TESSERA_INLINE double_double two_sum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

TESSERA_INLINE double_double two_product(double a, double b) {
  const double product = a * b;
  return {product, std::fma(a, b, -product)};
}

TESSERA_INLINE double_double divide(double_double a, double_double b) {
  const double quotient = a.high / b.high;
  const double remainder = std::fma(-quotient, b.high, a.high) + std::fma(-quotient, b.low, a.low);
  return two_sum(quotient, remainder / b.high);
}

/// Avoids double rounding by first rounding to odd (Boldo and Melquiond, 2008).
TESSERA_INLINE float to_float(double_double value) {
  const std::int64_t bits = bits_of(value.high);
  const std::int64_t towards_low = (value.low > 0) == (value.high > 0) ? 1 : -1;
  return static_cast<float>(from_bits(bits + ((value.low != 0 ? towards_low : 0) & ((bits & 1) - 1))));
}

/// Limb i counts units of 2^(low + i * width).
struct limb_grid {
  int low = 0;
  int width = 1;
  int count = 0;

  /// Returns the grid with the fewest limbs that holds any sum of `terms` values in `range`.
  static constexpr limb_grid covering(bit_range range, index_t terms) {
    const int width = std::min(51, 62 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(terms))));
    return {range.low, width, ceil_div(range.high + 1 - range.low, width)};
  }

  /// Adding this rounds a value to the limb's unit, and leaves the digit in the low bits of the sum.
  TESSERA_INLINE double rounder(int limb) const {
    return from_bits(std::int64_t{low + limb * width + 52 + 1023} << 52 | std::int64_t{1} << 51);
  }

  /// Extracts a limb's digit from `rest`. The digits of the higher limbs must be extracted first.
  TESSERA_INLINE std::int64_t take_digit(double& rest, int limb) const {
    const double shift = rounder(limb);
    const double shifted = rest + shift;
    rest -= shifted - shift;
    return bits_of(shifted) - bits_of(shift);
  }

  /// Calls `add(limb, digit)` for the digits of `value` that are not zero.
  template <class Add>
  TESSERA_INLINE void split(double value, Add add) const {
    for (int limb = count - 1; limb >= 0 && value != 0; --limb)
      if (const std::int64_t digit = take_digit(value, limb); digit != 0) add(limb, digit);
  }

  /// Returns the highest limb in which a value of at most this magnitude can have a digit.
  TESSERA_INLINE int top_limb(double magnitude) const {
    const int high = static_cast<int>(bits_of(magnitude) >> 52) - 1022;
    return std::clamp((high - low) / width, 0, count - 1);
  }

  /// Returns the sum that is held in limbs `stride` apart.
  TESSERA_INLINE double_double total(const std::int64_t* limbs, index_t stride = 1) const {
    double_double sum;
    for (int limb = count - 1; limb >= 0; --limb) {
      const double unit = power_of_two(low + limb * width);
      const auto upper = static_cast<double>(limbs[limb * stride]);
      const auto lower = static_cast<double>(limbs[limb * stride] - static_cast<std::int64_t>(upper));
      const double_double next = two_sum(sum.high, upper * unit);
      sum = {next.high, sum.low + (next.low + lower * unit)};
    }
    return two_sum(sum.high, sum.low);
  }
};

}  // namespace tessera::kernels
