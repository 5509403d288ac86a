// The options of `map`, and the checks and shapes that follow from them.
#pragma once
#include <cstddef>
#include <functional>

#include <tessera/array/tile_job.hpp>
#include <tessera/array/window.hpp>

namespace tessera {

struct tile_options {
  /// The shape of `out` for a shape of `in`, both without a halo. By default the leading extents of `in`.
  /// A functor may have this as a member instead.
  std::function<dims(const dims&)> out_shape = {};
  /// What the function takes from `team::scratch`: the sum of `scratch_size` over its calls.
  /// On a GPU it is shared memory if it fits, and global memory otherwise.
  std::size_t scratch_bytes = 0;
  /// Cuts each tile into pieces of at most this shape, each with a team of its own, so that a few large tiles
  /// still fill a GPU. A piece sees the rest of its tile as halo. An axis that is cut cannot be resized.
  dims piece = {};
  /// The `record` of the first tile, for an array that is a part of a larger one.
  index_t first_record = 0;
};

template <class T>
struct stencil_options {
  /// How far the function looks: one radius for all of the window's axes, or one for each.
  dims radius = {1};
  tessera::border border = border::reflect;
  /// What `border::constant` and `border::crop` put outside.
  T fill = {};
  /// The array's axes that the window spans. By default the last ones.
  dims axes = {};
};

namespace detail {

/// What is known of a tile function from its parameters.
struct tile_types {
  int rank;
  int out_rank;
  index_t out_size;
};

/// An allocated result, and the job that will fill it.
template <class Result>
struct planned {
  Result result;
  tile_job job;
};

planned<strided> plan_map(const strided& in, tile_types types, const tile_options& options);
planned<chunking> plan_map(const chunking& in, tile_types types, const tile_options& options);
planned<stacking> plan_map(const stacking& in, tile_types types, const tile_options& options);

/// One element for each chunk, or each record.
planned<strided> plan_summary(const chunking& in, tile_types types, std::size_t scratch_bytes);
planned<strided> plan_summary(const strided& in, tile_types types, std::size_t scratch_bytes);

struct stencil_plan {
  strided result;
  tile_job job;
  dims radius;          ///< one for each axis of the window
  strided past_radius;  ///< an int, 0 until the function looks there
};

stencil_plan plan_stencil(const chunking& in, tile_types types, const dims& radius, const dims& axes);
/// Waits for the job. Throws `input_error` if its function looked past the radius.
void check_reach(const stencil_plan& plan);

/// The same cuts or batches on other elements.
inline strided with_elements(const strided&, strided elements) { return elements; }
inline chunking with_elements(chunking chunks, strided elements) {
  chunks.array = std::move(elements);
  return chunks;
}
inline stacking with_elements(stacking batches, strided elements) {
  batches.records = std::move(elements);
  return batches;
}

inline strided elements_of(const strided& array) { return array; }
inline strided elements_of(const chunking& chunks) { return chunks.array; }
inline strided elements_of(const stacking& batches) { return batches.records; }

inline chunking chunks_of(const strided& array) { return whole_values(array); }
inline chunking chunks_of(const chunking& chunks) { return chunks; }

}  // namespace detail
}  // namespace tessera
