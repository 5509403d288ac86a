// Views that rearrange axes.
#include "host/array/views/layout.hpp"

#include <algorithm>

#include "host/array/checks.hpp"

namespace tessera::detail {
namespace {

void check_permutation(std::string_view call, const dims& order, const dims& shape) {
  if (order.size() != shape.size())
    refuse("{}: the order {} must name each axis of the shape {} once", call, order, shape);
  check_axes(call, order, shape);
}

bool has_negative(const dims& shape) {
  return std::ranges::any_of(shape, [](index_t extent) { return extent < 0; });
}

}  // namespace

bool strided::is_contiguous() const {
  const dims dense = row_major_strides(shape);
  for (int axis = 0; axis < rank(); ++axis)
    if (shape[axis] > 1 && strides[axis] != dense[axis]) return size() == 0;
  return true;
}

dims row_major_strides(const dims& shape) {
  dims strides = shape;
  for (int axis = 0; axis < shape.size(); ++axis) strides[axis] = shape.from(axis + 1).product();
  return strides;
}

dims unravel(index_t number, const dims& shape) {
  dims position = shape;
  for (int axis = shape.size() - 1; axis >= 0; number /= shape[axis--]) position[axis] = number % shape[axis];
  return position;
}

strided select_axes(strided array, const dims& axes, int split) {
  array.shape = array.shape.select(axes);
  array.strides = array.strides.select(axes);
  array.split = split;
  return array;
}

strided insert_axis(strided array, int axis) {
  array.shape = join(join(array.shape.first(axis), {1}), array.shape.from(axis));
  array.strides = join(join(array.strides.first(axis), {1}), array.strides.from(axis));
  return array;
}

strided narrow(strided array, int axis, index_t first, index_t count, index_t step) {
  if (array.size() > 0 && count > 0) array.data += first * array.strides[axis] * array.element_size;
  array.shape[axis] = count;
  if (count > 1) array.strides[axis] *= step;
  return array;
}

strided reinterpret(strided array, const dims& shape, int split) {
  array.shape = shape;
  array.strides = row_major_strides(shape);
  array.split = split;
  return array;
}

strided with_split(strided array, int split) {
  if (split < 0 || split > array.rank())
    refuse("with_split: the shape {} cannot have {} key axes", array.shape, split);
  array.split = split;
  return array;
}

strided keyed_by(const strided& array, const dims& axes) {
  check_axes("keyed_by", axes, array.shape);
  return select_axes(array, join(sorted(axes, array.rank()), other_axes(axes, array.rank())), axes.size());
}

strided swap(const strided& array, const dims& key_axes, const dims& value_axes) {
  check_axes("swap, among the keys", key_axes, array.key_shape());
  check_axes("swap, among the values", value_axes, array.value_shape());
  const int values = array.rank() - array.split;
  const dims keys = join(other_axes(key_axes, array.split), shifted(sorted(value_axes, values), array.split));
  if (keys.empty())
    refuse("swap: moving the keys {} of {} would leave no key axis", key_axes, describe(array));
  return keyed_by(array, keys);
}

strided transpose(strided array, const dims& order) {
  dims axes = order;
  if (order.empty())
    for (int axis = array.rank() - 1; axis >= 0; --axis) axes.push_back(axis);
  check_permutation("transpose", axes, array.shape);
  const int split = array.split;
  return select_axes(std::move(array), axes, split);
}

strided transpose_keys(const strided& array, const dims& order) {
  check_permutation("transpose_keys", order, array.key_shape());
  return transpose(array, join(order, dims::counting(array.split, array.rank())));
}

strided transpose_values(const strided& array, const dims& order) {
  check_permutation("transpose_values", order, array.value_shape());
  return transpose(array, join(dims::counting(0, array.split), shifted(order, array.split)));
}

strided swapaxes(const strided& array, index_t first, index_t second) {
  for (const index_t axis : {first, second}) check_axes("swapaxes", {axis}, array.shape);
  dims order = dims::counting(0, array.rank());
  std::swap(order[first], order[second]);
  return transpose(array, order);
}

strided squeeze(const strided& array, const dims& axes) {
  check_axes("squeeze", axes, array.shape);
  dims kept;
  int split = 0;
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (axes.contains(axis) && array.shape[axis] != 1)
      refuse("squeeze: axis {} of the shape {} has extent {}, not 1", axis, array.shape, array.shape[axis]);
    if (axes.empty() ? array.shape[axis] == 1 : axes.contains(axis)) continue;
    kept.push_back(axis);
    split += axis < array.split;
  }
  return select_axes(array, kept, split);
}

strided reshape(const strided& array, const dims& key_shape, const dims& value_shape) {
  const dims shape = join(key_shape, value_shape);
  if (has_negative(shape) || key_shape.product() != array.key_shape().product() ||
      value_shape.product() != array.value_shape().product())
    refuse("reshape: {} cannot become {}: the number of records and the size of each must stay",
           describe(array), shape);
  return reinterpret(contiguous(array), shape, key_shape.size());
}

strided reshape(const strided& array, const dims& shape) {
  int split = 0;
  while (split < shape.size() && shape.first(split).product() != array.key_shape().product()) ++split;
  return reshape(array, shape.first(split), shape.from(split));
}

matrix_view as_matrix(const strided& array, dtype type) {
  if (array.rank() != 2) refuse("as_matrix: the shape is {}, but must have two axes", array.shape);
  const index_t rows = array.shape[0];
  const index_t columns = array.shape[1];
  wait(array);  // a view has no stream
  if (array.is_contiguous()) return {array.data, type, rows, columns};
  if ((columns > 1 && array.strides[1] != 1) || array.strides[0] < columns)
    refuse("as_matrix: the strides are {}, so the rows are not in order; call contiguous() first",
           array.strides);
  return {array.data, type, rows, columns, array.strides[0]};
}

}  // namespace tessera::detail
