// Finds the shape of a tile function's result before any tile runs.
#include <algorithm>
#include <vector>

#include <tessera/array/map_plan.hpp>

#include "host/array/checks.hpp"
#include "host/array/filters/window.hpp"
#include "host/array/views/layout.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::detail {
namespace {

void check_input(const strided& in, tile_types types) {
  if (types.rank != in.rank() - in.split)
    refuse("map: the function takes tiles of {} axes, but they have {}: the array is {}", types.rank,
           in.rank() - in.split, describe(in));
  if (in.split > 0 && in.value_shape().product() == 0 && in.key_shape().product() > 0)
    refuse("map: the values of {} have no elements", describe(in));
}

dims output_shape(const dims& in, tile_types types, const tile_options& options) {
  if (!options.out_shape) {
    if (types.out_rank > types.rank)
      refuse("map: the function turns tiles of {} axes into {}, so it needs out_shape", types.rank,
             types.out_rank);
    return in.first(types.out_rank);
  }
  const dims out = options.out_shape(in);
  const auto is_valid = [](index_t extent) { return extent >= 1 && extent <= max_tile_extent; };
  if (out.size() != types.out_rank || !std::ranges::all_of(out, is_valid))
    refuse("map: out_shape gives {} for {}, but the function writes tiles of {} axes, each from 1 to {} long",
           out, in, types.out_rank, max_tile_extent);
  return out;
}

/// A chunk is full or the remainder on each axis, so there are at most 2^rank shapes.
std::vector<dims> chunk_shapes(const chunking& chunks) {
  std::vector<dims> shapes = {chunks.plan};
  for (int axis = 0; axis < chunks.plan.size(); ++axis) {
    const index_t remainder = chunks.array.value_shape()[axis] % chunks.plan[axis];
    for (std::size_t i = 0, count = remainder != 0 ? shapes.size() : 0; i < count; ++i) {
      shapes.push_back(shapes[i]);
      shapes.back()[axis] = remainder;
    }
  }
  return shapes;
}

tile_job with_scratch(tile_job job, std::size_t bytes) {
  constexpr std::size_t most = std::size_t{1} << 40;
  if (bytes > most) refuse("map: scratch_bytes is {}, but is at most {}", bytes, most);
  job.scratch_bytes = scratch_size<std::byte>(bytes);
  return job;
}

tile_job plan_job(const chunking& in, const strided& out, const tile_options& options) {
  const dims& piece = options.piece;
  if (!piece.empty() && (piece.size() != in.plan.size() || std::ranges::min(piece) < 1))
    refuse("map: the piece is {}, but needs a positive length for each axis of the tile {}", piece, in.plan);
  for (int axis = 0; axis < piece.size(); ++axis)
    if (piece[axis] < in.plan[axis] &&
        (axis >= out.value_shape().size() || out.value_shape()[axis] != in.array.value_shape()[axis]))
      refuse("map: the piece {} cuts axis {} of the tile {}, which the function resizes", piece, axis,
             in.plan);
  tile_job job = with_scratch(plan_tiles(in, out, piece), options.scratch_bytes);
  job.first_record = options.first_record;
  return job;
}

strided allocate_result(const strided& in, const dims& value_shape, tile_types types) {
  return allocate(types.out_size, join(in.key_shape(), value_shape), in.split, in.how);
}

}  // namespace

planned<strided> plan_map(const strided& in, tile_types types, const tile_options& options) {
  check_input(in, types);
  const strided result = allocate_result(in, output_shape(in.value_shape(), types, options), types);
  return {result, plan_job(whole_values(in), result, options)};
}

planned<chunking> plan_map(const chunking& in, tile_types types, const tile_options& options) {
  check_input(in.array, types);
  if (types.out_rank > types.rank)
    refuse("map: the function turns chunks of {} axes into {}, but a chunk cannot gain axes", types.rank,
           types.out_rank);
  const std::vector<dims> shapes = chunk_shapes(in);
  std::vector<dims> outputs;
  outputs.reserve(shapes.size());
  for (const dims& shape : shapes)
    outputs.push_back(
        join(output_shape(shape, types, options), dims::filled(types.rank - types.out_rank, 1)));

  chunking result = in;
  dims extents = in.array.value_shape();
  const dims grid = in.grid();
  for (int axis = 0; axis < types.rank; ++axis) {
    if (std::ranges::equal(shapes, outputs,
                           [axis](const dims& a, const dims& b) { return a[axis] == b[axis]; }))
      continue;
    const index_t length = outputs[0][axis];
    const auto refuse_resize = [&](std::string_view why) {
      refuse("map: chunks of {} in {} become {}, but value axis {} cannot be resized: {}", in.plan,
             describe(in.array), outputs[0], axis, why);
    };
    if (grid[axis] > 1 && extents[axis] % in.plan[axis] != 0) refuse_resize("its chunks are uneven");
    if (grid[axis] > 1 && in.halo[axis] > 0) refuse_resize("it has a halo");
    if (std::ranges::any_of(outputs, [&](const dims& out) { return out[axis] != length; }))
      refuse_resize("other chunks get another length on it");
    extents[axis] = grid[axis] * length;
    result.plan[axis] = length;
    result.halo[axis] = 0;
  }
  result.array = allocate_result(in.array, extents, types);
  result.has_dummy_axis = in.has_dummy_axis && extents[0] == 1;
  return {result, plan_job(in, result.array, options)};
}

planned<stacking> plan_map(const stacking& in, tile_types types, const tile_options& options) {
  check_input(in.records, types);
  if (!options.piece.empty())
    refuse("map: batches take no piece, but it is {}; stack fewer records", options.piece);
  chunking partitions = whole_values(in.records);
  partitions.plan[0] = in.partition;
  dims batch = partitions.plan;

  // A batch with one more record shows whether the output's length follows the input's or is constant.
  const index_t last_partition = in.records.shape[0] % in.partition;
  batch[0] = in.batch;
  const dims full = output_shape(batch, types, options);
  bool keeps_records = !full.empty();
  bool is_constant = true;
  for (const index_t records : {in.batch, in.batch + 1, in.partition % in.batch, last_partition % in.batch}) {
    if (records == 0) continue;
    const dims out = output_shape(join({records}, batch.from(1)), types, options);
    keeps_records = keeps_records && out == join({records}, full.from(1));
    is_constant = is_constant && out == full;
    if (!keeps_records && !is_constant)
      refuse(
          "map: batches of {} and {} records become {} and {}, but must keep their length or all get one "
          "shape",
          in.batch, records, full, out);
  }

  if (keeps_records) {
    stacking result = in;
    result.records = allocate_result(in.records, join({in.records.shape[0]}, full.from(1)), types);
    return {result, with_scratch(plan_tiles(partitions, result.records, batch), options.scratch_bytes)};
  }

  const index_t count = in.count();
  const stacking result = {
      allocate_result(in.records, join({count}, full), types), {count}, std::max<index_t>(count, 1), 1};
  tile_job job = plan_tiles(partitions, select_axes(result.records, {}, 0), batch);
  for (int axis = 0; axis < full.size(); ++axis)
    job.out_axes[axis] = {static_cast<int>(full[axis]), result.records.strides[axis + 1]};
  job.axes[0].out_piece_step = full.product();
  job.axes[0].out_chunk_step = full.product() * job.axes[0].pieces;
  return {result, with_scratch(job, options.scratch_bytes)};
}

planned<strided> plan_summary(const chunking& in, tile_types types, std::size_t scratch_bytes) {
  check_input(in.array, types);
  const strided result = allocate_result(in.array, in.grid(), types);
  return {with_split(result, result.rank()), with_scratch(plan_tiles(in, result), scratch_bytes)};
}

planned<strided> plan_summary(const strided& in, tile_types types, std::size_t scratch_bytes) {
  return plan_map(in, types, {.scratch_bytes = scratch_bytes});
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

}  // namespace tessera::detail
