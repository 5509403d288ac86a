// Big-endian numbers, as Java, IDX and PNG store them.
#pragma once
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <tessera/element.hpp>

namespace tessera::io {

static_assert(std::endian::native == std::endian::little, "little-endian files are read as they are");

template <class T>
using bits_of =
    std::conditional_t<sizeof(T) == 8, std::uint64_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t,
                                          std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>>;

template <class T>
T load_big_endian(const char* bytes) {
  bits_of<T> bits;
  std::memcpy(&bits, bytes, sizeof bits);
  return std::bit_cast<T>(std::byteswap(bits));
}

template <class T>
void store_big_endian(char* bytes, T value) {
  const auto bits = std::byteswap(std::bit_cast<bits_of<T>>(value));
  std::memcpy(bytes, &bits, sizeof bits);
}

/// Calls `f` with an unsigned integer of `size` bytes.
template <class F>
void visit_word(std::size_t size, F f) {
  if (size == 1) return f(std::uint8_t{});
  if (size == 2) return f(std::uint16_t{});
  if (size == 4) return f(std::uint32_t{});
  f(std::uint64_t{});
}

/// Copies `count` elements of `size` bytes, reversing the bytes of each. `to` may be `from`.
void copy_swapped(void* to, const void* from, index_t count, std::size_t size);

}  // namespace tessera::io
