// Where each tile of one launch lies, in the input and in the output.
#pragma once
#include <cstddef>

#include <tessera/array/chunked.hpp>
#include <tessera/array/team.hpp>

namespace tessera::detail {

struct key_axis {
  index_t extent;
  index_t in_stride;
  index_t out_stride;
};

/// An input axis is cut into chunks, which bound what a tile sees, and those into pieces, one a tile.
struct tiled_axis {
  index_t extent;
  index_t stride;
  index_t chunk;
  index_t halo;
  index_t piece;
  index_t pieces;          ///< in a full chunk
  index_t tiles;           ///< on the whole axis
  index_t out_chunk_step;  ///< output elements from one chunk to the next
  index_t out_piece_step;
};

struct output_axis {
  static constexpr int as_input = -1;
  int length;  ///< of every tile, or `as_input`
  index_t stride;
};

/// What a kernel is told.
struct tile_layout {
  const void* in;
  void* out;
  index_t count;
  index_t first_record;
  int key_rank;
  key_axis keys[max_rank];
  tiled_axis axes[max_rank];
  output_axis out_axes[max_rank];
  std::size_t scratch_bytes;
};

struct tile_job : tile_layout {
  int team_size;
  execution how;
};

/// One tile for each chunk of `in`, or for each piece of at most `piece` if that is given.
/// `out` has the same keys. An output axis of another extent than the input's is shared evenly by the chunks.
tile_job plan_tiles(const chunking& in, const strided& out, const dims& piece = {});

/// Tiles of three axes that pair the elements of two arrays of one shape, in the order that suits memory.
tile_job plan_elements(const strided& in, const strided& out);

/// `wanted`, cut to the chunks of `in`. What one axis cannot use goes to the others, as long as the piece
/// and `margin` more elements on each axis take no more room than before.
dims fit_piece(const chunking& in, const dims& wanted, const dims& margin = {});

/// Calls `f(team, in, out)` for one tile.
template <class In, int Rank, class Out, int OutRank, class F>
TESSERA_DEVICE_INLINE void run_tile(const tile_layout& job, index_t number, std::byte* scratch, const F& f) {
  tile<const In, Rank> in = {static_cast<const In*>(job.in)};
  tile<Out, OutRank> out = {static_cast<Out*>(job.out)};
  for (int axis = Rank - 1; axis >= 0; --axis) {
    const tiled_axis& along = job.axes[axis];
    const index_t position = number % along.tiles;
    number /= along.tiles;
    const index_t chunk = position / along.pieces;
    const index_t piece = position % along.pieces;
    const index_t chunk_begin = chunk * along.chunk;
    const index_t chunk_end = least(chunk_begin + along.chunk, along.extent);
    const index_t origin = chunk_begin + piece * along.piece;
    in.data += origin * along.stride;
    in.shape[axis] = least(along.piece, chunk_end - origin);
    in.strides[axis] = along.stride;
    in.begin[axis] = greatest(chunk_begin - along.halo, 0) - origin;
    in.end[axis] = least(chunk_end + along.halo, along.extent) - origin;
    in.origin[axis] = origin;
    out.data += chunk * along.out_chunk_step + piece * along.out_piece_step;
  }
  in.record = out.record = job.first_record + number;
  TESSERA_DEVICE_UNROLL(1)
  for (int axis = job.key_rank - 1; axis >= 0; --axis) {
    const key_axis& key = job.keys[axis];
    in.data += number % key.extent * key.in_stride;
    out.data += number % key.extent * key.out_stride;
    number /= key.extent;
  }
  for (int axis = 0; axis < OutRank; ++axis) {
    const output_axis& along = job.out_axes[axis];
    const bool as_input = axis < Rank && along.length == output_axis::as_input;
    out.end[axis] = out.shape[axis] = as_input ? in.shape[axis] : along.length;
    out.origin[axis] = as_input ? in.origin[axis] : 0;
    out.strides[axis] = along.stride;
  }
  team group(scratch, job.scratch_bytes);
  f(group, in, out);
}

}  // namespace tessera::detail
