// Elements that are only moved need a size, not a type.
#pragma once
#include <cstdint>

namespace tessera::kernels::tiled {

struct alignas(16) word128 {
  std::uint64_t halves[2];
};

/// Calls `f` with a word of 1, 2, 4, 8 or 16 bytes.
template <class F>
void visit_word(int bytes, F f) {
  if (bytes == 1) return f(std::uint8_t{});
  if (bytes == 2) return f(std::uint16_t{});
  if (bytes == 4) return f(std::uint32_t{});
  if (bytes == 8) return f(std::uint64_t{});
  f(word128{});
}

}  // namespace tessera::kernels::tiled
