#include <algorithm>
#include <array>
#include <cmath>

#include <tessera/element.hpp>
#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {

constexpr std::array<std::string_view, detail::dtype_count> dtype_names = {
    "float64", "float32", "float16", "bfloat16", "uint8",  "int8",
    "uint16",  "int16",   "uint32",  "int32",    "uint64", "int64"};

/// Rounds to a 16-bit IEEE format in one step; going through float32 would round twice.
template <int FractionBits>
std::uint16_t round_to_16_bits(double value) {
  constexpr int bias = (1 << (14 - FractionBits)) - 1;
  constexpr int infinity = (2 * bias + 1) << FractionBits;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return sign | infinity | 1 << (FractionBits - 1);
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const auto significand =
      static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), FractionBits - exponent)));
  // The significand's leading bit, and any carry out of it, add themselves to the exponent field.
  return sign | std::min(((exponent + bias - 1) << FractionBits) + significand, infinity);
}

}  // namespace

float16 float16::nearest(double value) { return {round_to_16_bits<10>(value)}; }
bfloat16 bfloat16::nearest(double value) { return {round_to_16_bits<7>(value)}; }

std::string_view to_string(dtype type) { return dtype_names[static_cast<int>(type)]; }

dtype parse_dtype(std::string_view name) {
  const auto found = std::ranges::find(dtype_names, name);
  if (found == dtype_names.end())
    throw input_error(
        formatted("the element type is '{}', but must be one of {}", name, join_text(dtype_names, ", ")));
  return static_cast<dtype>(found - dtype_names.begin());
}

}  // namespace tessera
