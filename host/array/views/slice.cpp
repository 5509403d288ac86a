// Selection by index, range, list and mask.
#include <algorithm>
#include <limits>

#include "host/array/checks.hpp"
#include "host/array/views/layout.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::detail {
namespace {

index_t checked_index(const strided& array, int axis, index_t index) {
  const index_t extent = array.shape[axis];
  if (index < -extent || index >= extent)
    refuse("slice: index {} is outside axis {} of the shape {}", index, axis, array.shape);
  return index < 0 ? index + extent : index;
}

index_list checked_list(const strided& array, int axis, index_list list) {
  if (list.empty()) refuse("slice: the list for axis {} of the shape {} is empty", axis, array.shape);
  for (index_t& index : list) index = checked_index(array, axis, index);
  return list;
}

strided apply_range(const strided& array, int axis, const range& span) {
  const index_t extent = array.shape[axis];
  const index_t step = std::max(span.step, -std::numeric_limits<index_t>::max());
  if (step == 0) refuse("slice: the step on axis {} is 0", axis);
  const index_t lowest = step > 0 ? 0 : -1;
  const index_t highest = extent + lowest;
  const auto bound = [&](std::optional<index_t> given, index_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + extent : *given, lowest, highest) : otherwise;
  };
  const index_t start = bound(span.start, step > 0 ? lowest : highest);
  const index_t stop = bound(span.stop, step > 0 ? highest : lowest);
  const index_t distance = step > 0 ? stop - start : start - stop;
  if (extent == 0) return array;
  if (distance <= 0)
    refuse("slice: the range {}:{}:{} takes nothing from axis {} of the shape {}", span.start.value_or(start),
           span.stop.value_or(stop), span.step, axis, array.shape);
  return narrow(array, axis, start, (distance - 1) / std::abs(step) + 1, step);
}

/// `indices` lies on the array's device.
strided take(const strided& array, int axis, const strided& indices) {
  dims shape = array.shape;
  shape[axis] = indices.size();
  strided result = allocate(array.element_size, shape, array.split, array.how);
  const auto three_axes = [axis](const strided& dense) {
    const dims& all = dense.shape;
    return reinterpret(dense, {all.first(axis).product(), all[axis], all.from(axis + 1).product()}, 0);
  };
  if (result.size() > 0)
    kernels::tiled::gather(three_axes(contiguous(array)), indices.as<index_t>(), three_axes(result));
  return result;
}

strided take(const strided& array, int axis, const index_list& list) {
  return take(array, axis,
              from_host(list.data(), std::ssize(list), sizeof(index_t), {std::ssize(list)}, array.how));
}

strided pick_points(const strided& array, std::span<const selector> lists) {
  index_list offsets(std::get<index_list>(lists[0]).size());
  for (int axis = 0; axis < array.rank(); ++axis) {
    const index_list list = checked_list(array, axis, std::get<index_list>(lists[axis]));
    if (list.size() != offsets.size())
      refuse("slice: the list for axis {} has {} entries, but the first has {}", axis, list.size(),
             offsets.size());
    for (std::size_t i = 0; i < list.size(); ++i) offsets[i] = offsets[i] * array.shape[axis] + list[i];
  }
  return take(reinterpret(contiguous(array), {array.size()}, 1), 0, offsets);
}

}  // namespace

strided slice(const strided& array, std::span<const selector> selectors) {
  if (std::ssize(selectors) > array.rank())
    refuse("slice: {} indices are too many for the shape {}", selectors.size(), array.shape);
  const auto lists = std::ranges::count_if(
      selectors, [](const selector& s) { return std::holds_alternative<index_list>(s); });
  if (lists > 1 && lists < array.rank())
    refuse("slice: lists on {} axes of the shape {}; give one list, or one for every axis", lists,
           array.shape);
  if (lists > 1) return pick_points(array, selectors);

  strided view = array;
  dims dropped;
  index_list list;
  int list_axis = 0;
  for (int axis = 0; axis < std::ssize(selectors); ++axis) {
    if (const auto* index = std::get_if<index_t>(&selectors[axis])) {
      view = narrow(view, axis, checked_index(array, axis, *index), 1);
      dropped.push_back(axis);
    } else if (const auto* span = std::get_if<range>(&selectors[axis])) {
      view = apply_range(view, axis, *span);
    } else {
      list = checked_list(array, axis, std::get<index_list>(selectors[axis]));
      list_axis = axis;
    }
  }
  if (!list.empty()) view = take(view, list_axis, list);
  return dropped.empty() ? view : squeeze(view, dropped);
}

strided compress(const strided& array, const strided& keep) {
  const index_t records = array.key_shape().product();
  if (keep.size() != records || keep.rank() < array.split ||
      keep.shape.first(array.split) != array.key_shape())
    refuse("filter: {} needs one verdict for each record, but there are {}", describe(array), keep.shape);
  const strided flags = reinterpret(contiguous(transfer(keep, array.how)), {records}, 0);
  const strided kept = records > 0 ? kernels::tiled::true_indices(flags).raw() : strided{};
  if (kept.size() == 0) return allocate(array.element_size, {0}, 1, array.how);
  return take(reshape(array, {records}, array.value_shape()), 0, kept);
}

}  // namespace tessera::detail
