#include "host/array/file/file_blocks.hpp"

#include <algorithm>
#include <future>
#include <optional>

#include "host/array/checks.hpp"
#include "host/array/views/layout.hpp"
#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"
#include "host/runtime/workers.hpp"
#include "kernels/common/arithmetic.hpp"

namespace tessera::detail {
namespace {

// These costs are guesses, in bytes that could be moved in the same time. They change speed, never results.
constexpr double seek_toll = 64 << 10;
constexpr double block_toll = 128 << 10;
/// Blocks stop growing this close to the least traffic, since small ones overlap better.
constexpr double good_enough = 1.03;

/// One block is computed while the next is read and the last is written.
constexpr double blocks_in_memory = 2;

/// The axis at which a block's contiguous stretches begin.
int run_axis(const dims& block, const dims& shape) {
  int axis = std::max(shape.size() - 1, 0);
  while (axis > 0 && block[axis] == shape[axis]) --axis;
  return axis;
}

dims divided(dims shape, const dims& by) {
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = kernels::ceil_div(shape[axis], by[axis]);
  return shape;
}

/// Starts from one element, and keeps halving the number of cuts on whichever axis saves the most traffic.
/// So a halo gives squarish blocks, and a transpose gives blocks that are long on both files' last axes.
dims choose_block(const blocks& values, const block_consumer& consumer) {
  const dims& shape = values.shape;
  const auto cost = [&](const dims& block) { return values.source->cost(block) + consumer.cost(block); };
  const auto memory = [&](const dims& block) { return blocks_in_memory * cost(block).memory; };
  const auto traffic = [&](const dims& block) {
    return (cost(block).traffic + block_toll) / static_cast<double>(block.product());
  };
  const auto keeps_order = [&](const dims& block) {
    const dims part = block.select(consumer.ordered_axes);
    return part.first(run_axis(part, shape.select(consumer.ordered_axes))).product() == 1;
  };
  const auto budget = static_cast<double>(
      std::min(memory_budget(device::cpu(), values.how.memory),
               memory_budget(values.how.device, values.how.memory, values.how.allocator)));

  dims block = dims::filled(shape.size(), 1);
  if (memory(block) > budget)
    throw memory_error(
        formatted("the smallest block of the array {} needs {:.0f} bytes of memory, not {:.0f}", shape,
                  memory(block), budget));
  while (traffic(block) > good_enough * traffic(shape)) {
    std::optional<dims> best;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      dims grown = block;
      grown[axis] = kernels::ceil_div(shape[axis], kernels::ceil_div(shape[axis], 2 * block[axis]));
      if (grown != block && keeps_order(grown) && memory(grown) <= budget &&
          (!best || traffic(grown) < traffic(*best)))
        best = grown;
    }
    if (!best) break;
    block = *best;
  }
  return block;
}

}  // namespace

any_array part_of(const any_array& values, const box& part) {
  strided view = values.raw();
  for (int axis = 0; axis < view.rank(); ++axis)
    view = narrow(view, axis, part.first[axis], part.shape[axis]);
  return {view, values.type()};
}

block_cost transfer_cost(const dims& block, const dims& shape, dtype type) {
  const auto runs = static_cast<double>(block.first(run_axis(block, shape)).product());
  return {bytes_in(block, type), bytes_in(block, type) + runs * seek_toll};
}

void stream_blocks(const blocks& values, const block_consumer& consumer) {
  if (values.shape.product() == 0) return;
  const dims block = choose_block(values, consumer);
  const dims order = join(other_axes(consumer.ordered_axes, block.size()), consumer.ordered_axes);
  const dims grid = divided(values.shape, block).select(order);
  const auto box_at = [&](index_t number) {
    const dims position = unravel(number, grid);
    box part = {block, block};
    for (int i = 0; i < order.size(); ++i) {
      const index_t axis = order[i];
      part.first[axis] *= position[i];
      part.shape[axis] = std::min(block[axis], values.shape[axis] - part.first[axis]);
    }
    return part;
  };

  const auto& fetch = values.source->fetch;
  std::future<pending_block> next = std::async(std::launch::deferred, std::cref(fetch), box_at(0));
  for (index_t number = 0; number < grid.product(); ++number) {
    const pending_block compute = next.get();
    if (number + 1 < grid.product()) next = std::async(in_background, std::cref(fetch), box_at(number + 1));
    consumer.take(box_at(number), compute());
  }
}

any_array load_blocks(const blocks& values) {
  const dims& shape = values.shape;
  if (shape.product() > 0) return values.source->fetch({dims::filled(shape.size(), 0), shape})();
  return {allocate(size_of(values.type), shape, default_split(shape), values.how), values.type};
}

}  // namespace tessera::detail
