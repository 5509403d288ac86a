// Moves a piece into and out of a team's scratch. The CPU goes row by row, in whole vectors.
#pragma once
#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <tessera/array/window.hpp>

// A lambda that is left out of line misses the instruction set of the CPU kernel that calls it.
#define TESSERA_INLINE_LAMBDA __attribute__((always_inline))

namespace tessera::kernels::tiled {

inline constexpr int line_bytes = 64;

#ifndef __CUDACC__
template <int Count, class From, class To, class F>
TESSERA_DEVICE_INLINE void map_run(const From* __restrict from, To* __restrict to, F f) {
  for (int i = 0; i < Count; ++i) to[i] = f(from[i]);
}
#endif

/// Sets `to(y, x) = f(from(y, x))` everywhere in `to`.
template <class From, class To, class F>
TESSERA_DEVICE_INLINE void map_cells([[maybe_unused]] const team& group, tile<From, 2> from, tile<To, 2> to,
                                     F f) {
#ifdef __CUDACC__
  group.fill(to, [from, f](int y, int x) { return f(from(y, x)); });
#else
  constexpr int run = line_bytes / std::min(sizeof(From), sizeof(To));
  const int width = to.shape[1];
  const bool has_runs = from.strides[1] == 1 && to.strides[1] == 1 && width >= run;
  for (int y = 0; y < to.shape[0]; ++y) {
    const From* const source = &from(y, 0);
    To* const target = &to(y, 0);
    if (has_runs) {
      for (int x = 0; x < width - run; x += run) map_run<run>(source + x, target + x, f);
      // The last run overlaps the one before, which is cheaper than single cells.
      map_run<run>(source + width - run, target + width - run, f);
    } else {
      for (int x = 0; x < width; ++x) target[x * to.strides[1]] = f(source[x * from.strides[1]]);
    }
  }
#endif
}

/// Returns to every member whether `holds(a(y, x), b(y, x))` anywhere in `a`. It is a barrier.
template <class A, class B, class Holds>
TESSERA_DEVICE_INLINE bool any_cell(const team& group, tile<A, 2> a, tile<B, 2> b, Holds holds) {
  // The flag is as wide as a cell, so that a vector of flags needs no packing.
  std::conditional_t<sizeof(A) == 8, std::int64_t, int> found = 0;
  group.sync();
  group.for_each(a.shape, [&](int y, int x) TESSERA_INLINE_LAMBDA { found |= holds(a(y, x), b(y, x)); });
#ifdef __CUDA_ARCH__
  return __syncthreads_or(found != 0) != 0;
#else
  return found != 0;
#endif
}

/// Works as `load_padded`, but the CPU applies the border mode once for each outside row and column, not for
/// each cell. The rows of `padded` must be contiguous.
template <class T, class Staged>
TESSERA_DEVICE_INLINE void stage(const team& group, tile<const T, 2> in, tile<Staged, 2> padded,
                                 per_axis<int, 2> corner, border mode, Staged fill) {
#ifdef __CUDACC__
  load_padded(group, in, padded, corner, mode, fill);
#else
  // An axis falls into runs that are copied alike: all that `in` sees, and each outside index on its own.
  const auto for_each_run = [&](int axis, auto visit) TESSERA_INLINE_LAMBDA {
    const index_t extent = in.end[axis] - in.begin[axis];
    for (int first = 0, count = 0; first < padded.shape[axis]; first += count) {
      const index_t index = first - corner[axis] - in.begin[axis];
      const index_t source = detail::source_index(index, extent, mode);
      count =
          0 <= index && index < extent ? std::min<index_t>(extent - index, padded.shape[axis] - first) : 1;
      visit(first, count, source);
    }
  };
  const T* const first_seen = &in[in.begin];
  for_each_run(0, [&](int y, int rows, index_t source_y) TESSERA_INLINE_LAMBDA {
    for_each_run(1, [&](int x, int columns, index_t source_x) TESSERA_INLINE_LAMBDA {
      const tile<Staged, 2> to = padded.part({{y, x}}, {{rows, columns}});
      if (source_y < 0 || source_x < 0) {
        for (int row = 0; row < rows; ++row) std::fill_n(&to(row, 0), columns, fill);
        return;
      }
      tile<const T, 2> from = in;
      from.data = first_seen + source_y * in.strides[0] + source_x * in.strides[1];
      if (columns > 1) return map_cells(group, from, to, [](T pixel) { return Staged(pixel); });
      for (int row = 0; row < rows; ++row) to(row, 0) = Staged(from(row, 0));
    });
  });
#endif
}

}  // namespace tessera::kernels::tiled
