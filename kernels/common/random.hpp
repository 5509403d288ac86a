#pragma once
#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels {

/// A counter-based generator: a draw depends on its key and number, never on who makes it or when.
struct random_stream {
  std::uint64_t key;

  /// Returns an unrelated stream for each `name`.
  TESSERA_INLINE random_stream branch(std::uint64_t name) const { return {bits(~name)}; }

  /// This is SplitMix64 (Steele, Lea and Flood, 2014), with `number` as the counter.
  TESSERA_INLINE std::uint64_t bits(std::uint64_t number) const {
    std::uint64_t z = key + number * 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
  }

  /// Returns a value strictly between 0 and 1.
  TESSERA_INLINE double uniform(std::uint64_t number) const {
    return static_cast<double>(static_cast<std::int64_t>(bits(number) >> 11 | 1)) * 0x1p-53;
  }
};

}  // namespace tessera::kernels
