// Plans work in which each element depends on its neighbours.
#include "host/array/filters/neighbourhood.hpp"

#include <algorithm>
#include <utility>

#include <tessera/array/map_plan.hpp>

#include "host/array/checks.hpp"
#include "host/array/views/layout.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera {

border parse_border(std::string_view name) {
  constexpr std::pair<std::string_view, border> modes[] = {
      {"reflect", border::reflect},     {"mirror", border::mirror},     {"nearest", border::nearest},
      {"wrap", border::wrap},           {"constant", border::constant}, {"crop", border::crop},
      {"grid-mirror", border::reflect}, {"grid-wrap", border::wrap},    {"grid-constant", border::constant}};
  for (const auto& [known, mode] : modes)
    if (name == known) return mode;
  detail::refuse("the border is '{}', but must be reflect, mirror, nearest, wrap, constant or crop", name);
}

namespace detail {

dims window_axes(std::string_view call, const dims& shape, const dims& axes, int count) {
  if (shape.size() < count) refuse("{}: the window has {} axes, but the shape is {}", call, count, shape);
  if (axes.empty()) return dims::counting(shape.size() - count, shape.size());
  if (axes.size() != count) refuse("{}: the window has {} axes, but the axes are {}", call, count, axes);
  check_axes(call, axes, shape);
  return axes;
}

strided over_axes(const strided& array, const dims& axes) {
  return select_axes(array, join(other_axes(axes, array.rank()), axes), array.rank() - axes.size());
}

chunking over_axes(const chunking& chunks, const dims& axes, const dims& reach) {
  chunking result = whole_values(over_axes(chunks.array, axes));
  for (int i = 0; i < axes.size(); ++i) {
    const index_t value_axis = axes[i] - chunks.array.split;
    if (value_axis < 0 || chunks.halo[value_axis] >= reach[i]) continue;
    result.plan[i] = chunks.plan[value_axis];
    result.halo[i] = chunks.halo[value_axis];
  }
  return result;
}

stencil_plan plan_stencil(const chunking& in, tile_types types, const dims& radius, const dims& axes) {
  constexpr index_t max_window = index_t{1} << 24;
  const dims spanned = window_axes("map_stencil", unchunk(in).shape, axes, types.rank);
  const dims radii = one_for_each("map_stencil", "radius", radius, types.rank);
  double window = 1;
  for (const index_t r : radii) window *= 2 * static_cast<double>(r) + 1;
  if (std::ranges::any_of(radii, [](index_t r) { return r < 0; }) || window > max_window)
    refuse("map_stencil: the radius is {}, but cannot be negative or span over {} elements", radius,
           max_window);

  const chunking images = over_axes(in, spanned, radii);
  dims margin = radii;
  for (int axis = 0; axis < types.rank; ++axis) margin[axis] *= 2;
  const dims piece =
      fit_piece(images, kernels::tiled::stencil_piece(types.rank, in.array.element_size), margin);
  dims padded = piece;
  for (int axis = 0; axis < types.rank; ++axis) padded[axis] += margin[axis];
  if (padded.product() > max_tile_extent)
    refuse("map_stencil: the radius {} needs tiles of {}, which is over {} elements", radius, padded,
           max_tile_extent);

  const strided result = allocate_like(in.array, types.out_size);
  tile_job job = plan_tiles(images, over_axes(result, spanned), piece);
  job.scratch_bytes = scratch_size<std::byte>(padded.product() * in.array.element_size);
  constexpr int no = 0;
  return {result, job, radii, from_host(&no, 1, sizeof no, {}, job.how)};
}

void check_reach(const stencil_plan& plan) {
  int past = 0;
  to_host(plan.past_radius, &past);
  if (past != 0)
    refuse("map_stencil: the function looks past the radius {}; give a larger one in the options",
           plan.radius);
}

}  // namespace detail
}  // namespace tessera
