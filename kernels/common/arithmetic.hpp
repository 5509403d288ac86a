// Small exact operations that host and device code share.
#pragma once
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <tessera/element.hpp>

// Inlined into a CPU kernel, a shared function is compiled for that kernel's instruction set.
#define TESSERA_INLINE TESSERA_HOST_DEVICE inline __attribute__((always_inline))

namespace tessera::kernels {

template <class T>
TESSERA_INLINE constexpr T ceil_div(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
TESSERA_INLINE constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return ceil_div(value, multiple) * multiple;
}

TESSERA_INLINE std::int64_t bits_of(double value) { return __builtin_bit_cast(std::int64_t, value); }
TESSERA_INLINE double from_bits(std::int64_t bits) { return __builtin_bit_cast(double, bits); }

/// Returns 2^exponent, for exponents from -1074 to 1023.
TESSERA_INLINE double power_of_two(int exponent) {
  return from_bits(exponent >= -1022 ? std::int64_t{exponent + 1023} << 52
                                     : std::int64_t{1} << (exponent + 1074));
}

/// Makes any NaN the canonical one, because x86 sets the sign of a new NaN and a GPU does not.
template <class T>
TESSERA_INLINE T with_fixed_nan(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return __builtin_isnan(value) ? static_cast<T>(__builtin_nan("")) : value;
  else
    return value;
}

struct addition {
  TESSERA_INLINE double operator()(double a, double b) const { return a + b; }
};

/// Reduces as a tree, joining the upper half onto the lower each time. A warp's butterfly has this order.
template <int Count, class Join = addition>
TESSERA_INLINE double fold(const double* values, Join join = {}) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    double halved[Count / 2];
    for (int i = 0; i < Count / 2; ++i) halved[i] = join(values[i], values[i + Count / 2]);
    return fold<Count / 2>(halved, join);
  }
}

}  // namespace tessera::kernels
