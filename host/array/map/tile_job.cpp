#include <algorithm>

#include <tessera/array/tile_job.hpp>

#include "host/array/checks.hpp"
#include "kernels/common/arithmetic.hpp"

namespace tessera::detail {

using kernels::ceil_div;

tile_job plan_tiles(const chunking& in, const strided& out, const dims& piece) {
  const strided& array = in.array;
  const int split = array.split;
  const int out_rank = out.rank() - split;
  const dims grid = in.grid();
  const dims& lengths = piece.empty() ? in.plan : piece;
  tile_job job = {{.in = array.data, .out = out.data, .key_rank = split}, 0, array.how};
  job.count = array.key_shape().product();
  for (int axis = 0; axis < split; ++axis)
    job.keys[axis] = {array.shape[axis], array.strides[axis], out.strides[axis]};

  index_t in_elements = 1;
  for (int axis = 0; axis < grid.size(); ++axis) {
    tiled_axis& along = job.axes[axis];
    along = {.extent = array.shape[split + axis],
             .stride = array.strides[split + axis],
             .chunk = in.plan[axis],
             .halo = in.halo[axis],
             .piece = std::min(lengths[axis], in.plan[axis])};
    if (along.piece > max_tile_extent)
      refuse("map: a tile has the shape {}, but its extents are at most {}; chunk it", lengths,
             max_tile_extent);
    along.pieces = ceil_div(along.chunk, along.piece);
    along.tiles =
        along.extent / along.chunk * along.pieces + ceil_div(along.extent % along.chunk, along.piece);
    job.count *= along.tiles;
    in_elements *= along.piece;
  }

  index_t out_elements = 1;
  for (int axis = 0; axis < out_rank; ++axis) {
    const index_t extent = out.shape[split + axis];
    const index_t stride = out.strides[split + axis];
    tiled_axis& along = job.axes[axis];
    if (axis < grid.size() && extent == along.extent) {
      job.out_axes[axis] = {output_axis::as_input, stride};
      along.out_chunk_step = along.chunk * stride;
      along.out_piece_step = along.piece * stride;
      out_elements *= along.piece;
    } else {
      const index_t length = axis < grid.size() ? extent / std::max<index_t>(grid[axis], 1) : extent;
      job.out_axes[axis] = {static_cast<int>(length), stride};
      along.out_chunk_step = length * stride;
      out_elements *= length;
    }
  }

  // A team is whole warps, with about eight elements a thread to pay for finding the tile.
  job.team_size = std::clamp<index_t>(std::max(in_elements, out_elements) / 256 * 32, 32, max_team_size);
  return job;
}

dims fit_piece(const chunking& in, const dims& wanted, const dims& margin) {
  const auto padded_size = [&](dims shape) {
    for (int axis = 0; axis < margin.size(); ++axis) shape[axis] += margin[axis];
    return shape.product();
  };
  dims piece = wanted;
  for (int axis = 0; axis < piece.size(); ++axis) piece[axis] = std::min(wanted[axis], in.plan[axis]);
  for (int axis = piece.size() - 1; axis >= 0; --axis)
    piece[axis] = std::min(piece[axis] * (padded_size(wanted) / padded_size(piece)), in.plan[axis]);
  return piece;
}

}  // namespace tessera::detail
