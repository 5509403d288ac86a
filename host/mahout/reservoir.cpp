#include "host/mahout/reservoir.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <random>

namespace tessera::mahout {
namespace {

/// MT19937's `init_by_array`, as a seed sequence.
struct array_seed {
  using result_type = std::uint32_t;

  template <class Word>
  void generate(Word state, Word /*end*/) const {
    constexpr std::uint32_t size = std::mt19937::state_size;
    const auto spread_before = [&](std::uint32_t i) { return state[i - 1] ^ (state[i - 1] >> 30); };
    state[0] = 19650218;
    for (std::uint32_t i = 1; i < size; ++i) state[i] = 1812433253 * spread_before(i) + i;

    std::uint32_t i = 1;
    const auto mix = [&](std::uint32_t factor, std::uint32_t addend) {
      state[i] = (state[i] ^ (spread_before(i) * factor)) + addend;
      if (++i < size) return;
      state[0] = state[size - 1];
      i = 1;
    };
    for (std::uint32_t step = 0; step < size; ++step) mix(1664525, key[step % 2] + step % 2);
    for (std::uint32_t step = 1; step < size; ++step) mix(1566083941, -i);
    state[0] = 0x80000000;
  }

  std::array<std::uint32_t, 2> key;
};

/// Java's `nextInt(bound)`.
std::uint32_t draw_below(std::uint32_t bound, std::mt19937& generator) {
  while (true) {
    const auto bits = static_cast<std::uint32_t>(generator() >> 1);
    if (std::has_single_bit(bound)) return std::uint64_t{bound} * bits >> 31;
    if (bits - bits % bound + (bound - 1) < 1U << 31) return bits % bound;
  }
}

}  // namespace

std::vector<std::int32_t> draw_rows(std::int32_t rows, std::int32_t k, std::int64_t seed) {
  array_seed halves{{static_cast<std::uint32_t>(seed >> 32), static_cast<std::uint32_t>(seed)}};
  std::mt19937 generator(halves);
  std::vector<std::int32_t> slots(std::min(rows, k));
  std::ranges::iota(slots, 0);
  for (std::int32_t row = k; row < rows; ++row)
    if (const std::uint32_t slot = draw_below(row, generator); slot < slots.size()) slots[slot] = row;
  return slots;
}

}  // namespace tessera::mahout
