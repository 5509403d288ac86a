#include "host/array/checks.hpp"

#include <algorithm>

#include "host/runtime/format.hpp"

namespace tessera::detail {

std::string describe(const strided& array) {
  return formatted("({} | {})", join_text(array.key_shape(), ", "), join_text(array.value_shape(), ", "));
}

void check_axes(std::string_view call, const dims& axes, const dims& shape) {
  for (const index_t axis : axes) {
    if (axis < 0 || axis >= shape.size()) refuse("{}: the shape {} has no axis {}", call, shape, axis);
    if (std::ranges::count(axes, axis) > 1) refuse("{}: the axes {} name axis {} twice", call, axes, axis);
  }
}

dims other_axes(const dims& axes, int rank) {
  dims others;
  for (int axis = 0; axis < rank; ++axis)
    if (!axes.contains(axis)) others.push_back(axis);
  return others;
}

dims sorted(const dims& axes, int rank) { return other_axes(other_axes(axes, rank), rank); }

dims shifted(dims axes, index_t by) {
  for (int i = 0; i < axes.size(); ++i) axes[i] += by;  // NOLINT(modernize-loop-convert): its range is const
  return axes;
}

dims one_for_each(std::string_view call, std::string_view what, const dims& values, int count) {
  if (values.size() == count) return values;
  if (values.size() != 1)
    refuse("{}: the {} {} must have one entry, or one for each of {} axes", call, what, values, count);
  return dims::filled(count, values[0]);
}

void require_one_element(const strided& array) {
  if (array.size() != 1) refuse("item: the shape is {}, which is not one element", array.shape);
}

void require_type(dtype held, dtype wanted) {
  if (held != wanted)
    refuse("the array holds {}, not {}; convert it with astype", to_string(held), to_string(wanted));
}

}  // namespace tessera::detail
