// The common case of reading a number, inlined into the loop over cells and with few branches to mispredict.
#pragma once
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

namespace tessera::io {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

namespace detail {

template <class T, int Count>
inline constexpr std::array<T, Count> powers_of_ten = [] {
  std::array<T, Count> powers = {1};
  for (int i = 1; i < Count; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// Appends up to eight leading digits at `text` to `number`, and returns how many there were.
inline int append_digits(const char* text, std::uint64_t& number) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  bytes ^= '0' * each_byte;
  const std::uint64_t above_nine = (bytes | (bytes + 0x76 * each_byte)) & (0x80 * each_byte);
  const int count = std::countr_zero(above_nine) / 8;
  bytes = bytes << (32 - 4 * count) << (32 - 4 * count);  // in two steps, as a shift by 64 is undefined
  // Neighbours merge into pairs, fours and eights.
  bytes = (bytes * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
  bytes = (bytes * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
  bytes = bytes * (std::uint64_t{10000} << 32 | 1) >> 32;
  number = number * powers_of_ten<std::uint64_t, 9>[count] + bytes;
  return count;
}

/// Sets `value` to the double nearest to digits * 10^exponent, if one operation on exact operands gives it.
inline bool scale_exactly(std::uint64_t digits, int exponent, double& value) {
  if (digits >> 53 == 0 && exponent <= 0 && exponent >= -22) {
    value = static_cast<double>(static_cast<std::int64_t>(digits)) / powers_of_ten<double, 23>[-exponent];
    return true;
  }
  if (std::numeric_limits<long double>::digits != 64 || exponent < -27 || exponent > 27) return false;
  // x87 rounds to 64 bits. Rounding that again is right unless it fell exactly between two doubles.
  const auto& powers = powers_of_ten<long double, 28>;
  const long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
  std::uint64_t significand = 0;
  std::memcpy(&significand, &wide, sizeof significand);
  value = static_cast<double>(wide);
  return (significand & 0x7ff) != 0x400;
}

inline double with_sign(double size, bool negative) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | std::uint64_t{negative} << 63);
}

}  // namespace detail

/// How many bytes `quick_number` may look at.
inline constexpr int quick_number_reach = 48;

/// Reads a decimal of up to 19 digits, correctly rounded, and returns where it stopped. Returns null for
/// anything that needs `parse_number`, which is also so if it stops before the end of a cell.
[[gnu::always_inline]] inline const char* quick_number(const char* text, char decimal, double& value) {
  const bool negative = *text == '-';
  text += negative ? 1 : 0;
  std::uint64_t digits = 0;
  const auto append_run = [&] {
    int run = detail::append_digits(text, digits);
    if (run == 8) run += detail::append_digits(text + 8, digits);
    if (run == 16) run += detail::append_digits(text + 16, digits);
    text += run;
    return run;
  };

  int whole = 1;
  if (text[1] == decimal && is_digit(*text))  // as in all scientific notation, and most scaled data
    digits = *text++ - '0';
  else
    whole = append_run();
  if (whole > 19) return nullptr;
  if (whole > 0 && *text != decimal && (*text | 0x20) != 'e') {
    if (digits >> 53 != 0) return nullptr;  // float64 might lose digits of it
    value = detail::with_sign(static_cast<double>(static_cast<std::int64_t>(digits)), negative);
    return text;
  }
  const int significant = digits == 0 ? 0 : whole;
  int fraction = 0;
  if (*text == decimal) {
    ++text;
    fraction = append_run();
  }
  if (whole + fraction == 0 || significant + fraction > 19) return nullptr;

  int exponent = -fraction;
  if ((*text | 0x20) == 'e') {
    if ((text[1] != '+' && text[1] != '-') || !is_digit(text[2]) || !is_digit(text[3])) return nullptr;
    exponent += (text[1] == '-' ? -1 : 1) * (10 * (text[2] - '0') + text[3] - '0');
    text += 4;
  }
  if (!detail::scale_exactly(digits, exponent, value)) return nullptr;
  value = detail::with_sign(value, negative);
  return text;
}

}  // namespace tessera::io
