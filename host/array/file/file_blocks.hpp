// Cuts a file-backed array into blocks that fit the memory, and makes them one after another.
#pragma once
#include <functional>

#include <tessera/array/blocks.hpp>

namespace tessera::detail {

struct box {
  dims first;
  dims shape;
};

/// A block whose input has been read. The call does the computing, on the array's device.
using pending_block = std::function<any_array()>;

/// What one block takes.
struct block_cost {
  double memory = 0;   ///< bytes, in all of its buffers
  double traffic = 0;  ///< bytes to or from files, with a toll for each seek

  friend block_cost operator+(block_cost a, block_cost b) {
    return {a.memory + b.memory, a.traffic + b.traffic};
  }
};

using block_pricing = std::function<block_cost(const dims& block)>;

struct block_source {
  /// Reads files and uses no GPU, so it can run ahead on another thread.
  std::function<pending_block(const box&)> fetch;
  block_pricing cost;
};

inline blocks make_blocks(dtype type, const dims& shape, const execution& how, block_source source) {
  return {std::make_shared<block_source>(std::move(source)), type, shape, how};
}

inline double bytes_in(const dims& block, dtype type) {
  return static_cast<double>(block.product()) * static_cast<double>(size_of(type));
}

/// A view of a part of `values`.
any_array part_of(const any_array& values, const box& part);

/// The cost of a buffer for `block`, and of moving it to or from a row-major file of `shape`.
block_cost transfer_cost(const dims& block, const dims& shape, dtype type);

struct block_consumer {
  /// What it adds to the cost of a block.
  block_pricing cost;
  /// Rising axes whose elements it must get in row-major order. The blocks go through these fastest.
  dims ordered_axes;
  std::function<void(const box&, const any_array&)> take;
};

/// Hands each block of `values` to the consumer, while the next is read.
void stream_blocks(const blocks& values, const block_consumer& consumer);

}  // namespace tessera::detail
