#pragma once
#include <span>

#include <tessera/element.hpp>

namespace tessera {

/// Consecutive rows or records.
struct index_range {
  index_t first;
  index_t count;

  /// Returns a rank's part when `total` items are divided evenly, in order.
  static index_range of(index_t total, int rank, int ranks) {
    const auto start = [&](index_t r) { return total / ranks * r + (total % ranks * r + ranks - 1) / ranks; };
    return {start(rank), start(rank + 1) - start(rank)};
  }

  index_t end() const { return first + count; }

  /// Returns this range of `all`. An empty span, which stands for an unwanted output, stays empty.
  template <class T>
  std::span<T> in(std::span<T> all) const {
    return all.empty() ? all : all.subspan(first, count);
  }
};

}  // namespace tessera
