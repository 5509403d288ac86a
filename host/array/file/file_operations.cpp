// Operations whose result is again made block by block. Each asks its input for the box that it needs.
#include <algorithm>

#include "host/array/checks.hpp"
#include "host/array/file/file_blocks.hpp"
#include "host/array/filters/window.hpp"

namespace tessera::detail {
namespace {

box with_halo(box part, const dims& shape, const halo_plan& halo) {
  for (int i = 0; i < halo.axes.size(); ++i) {
    const index_t axis = halo.axes[i];
    const index_range wide =
        widen({part.first[axis], part.shape[axis]}, shape[axis], halo.reach[i], halo.mode);
    part.first[axis] = wide.first;
    part.shape[axis] = wide.count;
  }
  return part;
}

/// `part` may pass the array's ends on the axes from `axis` on, and then goes on at the other end.
pending_block fetch_wrapped(const blocks& values, box part, int axis = 0) {
  if (axis == values.shape.size()) return values.source->fetch(part);
  pending_block whole;
  for (const index_range run : wrapped_runs({part.first[axis], part.shape[axis]}, values.shape[axis])) {
    part.first[axis] = run.first;
    part.shape[axis] = run.count;
    const pending_block back = fetch_wrapped(values, part, axis + 1);
    const pending_block joined = [front = whole, back, axis, type = values.type] {
      return any_array(concatenate(front().raw(), back().raw(), axis), type);
    };
    whole = whole ? joined : back;
  }
  return whole;
}

}  // namespace

blocks map_blocks(const blocks& values, dtype out, const halo_plan& halo, block_work work) {
  const auto shared_work = std::make_shared<block_work>(std::move(work));
  const auto fetch = [=](const box& part) -> pending_block {
    const box wide = with_halo(part, values.shape, halo);
    box inside = part;
    for (int axis = 0; axis < part.shape.size(); ++axis) inside.first[axis] -= wide.first[axis];
    return [=, input = fetch_wrapped(values, wide)] {
      return part_of((*shared_work)(input(), wide.first), inside);
    };
  };
  const auto cost = [=](dims block) {
    for (int i = 0; i < halo.axes.size(); ++i) {
      const index_t extent = values.shape[halo.axes[i]];
      block[halo.axes[i]] = std::min(block[halo.axes[i]] + 2 * std::min(halo.reach[i], extent), extent);
    }
    const double joins = halo.mode == border::wrap ? 2 * bytes_in(block, values.type) : 0;
    return values.source->cost(block) + block_cost{.memory = joins + bytes_in(block, out)};
  };
  return make_blocks(out, values.shape, values.how, {fetch, cost});
}

blocks convert(const blocks& values, dtype to) {
  if (to == values.type) return values;
  // A conversion first copies a block that is not contiguous, so that step has its own place in the budget.
  const blocks dense = map_blocks(values, values.type, {},
                                  [](const any_array& block, const dims&) { return block.contiguous(); });
  return map_blocks(dense, to, {}, [to](const any_array& block, const dims&) { return block.astype(to); });
}

blocks apply_filter(const blocks& image, dtype type, const filter_kind& kind, const filter_options& options) {
  const auto work = [=](const any_array& block, const dims&) { return apply_filter(block, kind, options); };
  const halo_plan halo = halo_of(image.shape, kind, options);

  // Filtering no elements checks the other arguments now.
  const dims nothing = dims::filled(image.shape.size(), 0);
  work({allocate(size_of(type), nothing, 1, {.device = device::cpu()}), type}, nothing);
  // As steps of their own, the wider copies count against the budget.
  if (type == dtype::uint8 && place_window(image.shape, kind, options.axes).widens_bytes)
    return convert(apply_filter(convert(image, dtype::uint16), dtype::uint16, kind, options), type);
  return map_blocks(image, type, halo, work);
}

blocks transpose(const blocks& values, const dims& order) {
  // Strides that count the axes come out as the order, checked and with its default filled in.
  const strided numbered = {
      .shape = values.shape, .strides = dims::counting(0, values.shape.size()), .split = 0};
  const dims axes = transpose(numbered, order).strides;
  dims inverse = axes;
  for (int axis = 0; axis < axes.size(); ++axis) inverse[axes[axis]] = axis;

  const auto fetch = [=](const box& part) -> pending_block {
    return [axes, input = values.source->fetch({part.first.select(inverse), part.shape.select(inverse)})] {
      return input().transpose(axes);
    };
  };
  const auto cost = [=](const dims& block) { return values.source->cost(block.select(inverse)); };
  return make_blocks(values.type, values.shape.select(axes), values.how, {fetch, cost});
}

}  // namespace tessera::detail
