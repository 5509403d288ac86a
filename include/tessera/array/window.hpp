#pragma once
#include <string_view>

#include <tessera/array/team.hpp>

namespace tessera {

/// What lies beyond an edge, shown for the row `a b c d`. All but `crop` are SciPy's.
enum class border {
  reflect,   ///< b a | a b c d | d c
  mirror,    ///< c b | a b c d | c b
  nearest,   ///< a a | a b c d | d d
  wrap,      ///< c d | a b c d | a b
  constant,  ///< the fill value
  crop,      ///< nothing: outside elements are left out of the window
};

/// Also reads SciPy's `grid-` names. Throws `input_error`, listing the names.
border parse_border(std::string_view name);

namespace detail {

template <class T, int Rank, class F>
struct placed_stencil;

/// The index below `extent` whose element stands at `index`, or -1 if none does.
TESSERA_DEVICE_INLINE index_t source_index(index_t index, index_t extent, border mode) {
  if (0 <= index && index < extent) return index;
  if (mode == border::constant || mode == border::crop) return -1;
  if (mode == border::nearest || extent == 1) return index < 0 ? 0 : extent - 1;
  const index_t period = mode == border::wrap ? extent : 2 * extent - (mode == border::mirror ? 2 : 0);
  const index_t phase = (index % period + period) % period;
  return phase < extent ? phase : period - phase - (mode == border::mirror ? 0 : 1);
}

template <class T, class Staged, int Rank>
TESSERA_DEVICE_INLINE void copy_box(const team& group, const tile<const T, Rank>& from,
                                    const tile<Staged, Rank>& to) {
#ifndef __CUDA_ARCH__
  if constexpr (Rank == 2) {
    // The hardware cannot guess where the next rows start.
    constexpr int rows_ahead = 4;
    constexpr int line = greatest<int>(64 / sizeof(T), 1);
    for (int y = 0; y < to.shape[0]; ++y) {
      for (int x = 0; x < to.shape[1]; x += line)
        __builtin_prefetch(&from(least(y + rows_ahead, to.shape[0] - 1), x));
      group.fill(to.part({{y, 0}}, {{1, to.shape[1]}}), [from, y](int, int x) { return Staged(from(y, x)); });
    }
    return;
  }
#endif
  group.fill(to, [from](auto... index) { return Staged(from(index...)); });
}

}  // namespace detail

/// Copies `in` and its surroundings to `padded`, where `in`'s first element lands at `corner`.
/// What `in` cannot see comes from the border mode. Call `sync` before reading `padded`.
template <class T, class Staged, int Rank>
TESSERA_DEVICE_INLINE void load_padded(const team& group, const tile<const T, Rank>& in,
                                       const tile<Staged, Rank>& padded, const per_axis<int, Rank>& corner,
                                       border mode, Staged fill) {
  // Most of it is a plain copy. On a GPU that leaves out the sides, so that it stays aligned with `in`.
  per_axis<int, Rank> first, extents, in_first;
  for (int axis = 0; axis < Rank; ++axis) {
    const bool aligned = axis == Rank - 1 && group.size() > 1;
    in_first[axis] = aligned ? 0 : detail::greatest<index_t>(in.begin[axis], -corner[axis]);
    first[axis] = in_first[axis] + corner[axis];
    const index_t in_end = aligned ? in.shape[axis] : in.end[axis];
    extents[axis] = detail::least<index_t>(in_end, padded.shape[axis] - corner[axis]) - in_first[axis];
  }
  detail::copy_box(group, in.part(in_first, extents), padded.part(first, extents));

  // Then the copied box grows to the full extent on one axis after another.
  TESSERA_DEVICE_UNROLL(Rank)
  for (int growing = Rank - 1; growing >= 0; --growing) {
    per_axis<int, Rank> rim = extents;
    rim[growing] = padded.shape[growing] - extents[growing];
    if (rim[growing] == 0) continue;
    group.for_each(rim, [&](auto... index) {
      per_axis<index_t, Rank> to = {{index...}};
      per_axis<index_t, Rank> from;
      bool exists = true;
      for (int axis = 0; axis < Rank; ++axis) {
        to[axis] += axis != growing ? first[axis] : to[axis] < first[axis] ? 0 : extents[axis];
        const index_t source = detail::source_index(to[axis] - corner[axis] - in.begin[axis],
                                                    in.end[axis] - in.begin[axis], mode);
        exists = exists && source >= 0;
        from[axis] = in.begin[axis] + source;
      }
      padded[to] = exists ? Staged(in[from]) : fill;
    });
    first[growing] = 0;
    extents[growing] = padded.shape[growing];
  }
}

/// What a stencil function sees: the neighbours of one element, up to the radius away on each axis.
template <class T, int Rank>
class window {
 public:
  TESSERA_DEVICE_INLINE window(const tile<const T, Rank>& centered, const per_axis<int, Rank>& radius,
                               int& past_radius)
      : centered_(centered), radius_(radius), past_radius_(&past_radius) {}

  /// An offset past the radius reads no stray memory, and makes `map_stencil` throw.
  template <class... Offset>
  TESSERA_DEVICE_INLINE T operator()(Offset... offset) const {
    static_assert(sizeof...(Offset) == Rank, "a window takes one offset for each of its axes");
    // Without branches, so that the test of a constant offset leaves the loop over the elements.
    per_axis<index_t, Rank> at = {{static_cast<index_t>(offset)...}};
    for (int axis = 0; axis < Rank; ++axis) {
      const bool past = (at[axis] < -radius_[axis]) | (at[axis] > radius_[axis]);
      *past_radius_ |= static_cast<int>(past);
      at[axis] = past ? 0 : at[axis];
    }
    return centered_[at];
  }
  /// Whether that neighbour exists, rather than coming from the border mode. `border::crop` needs this test.
  template <class... Offset>
  TESSERA_DEVICE_INLINE bool contains(Offset... offset) const {
    return centered_.contains(offset...);
  }
  /// The center's index on one of the stencil's axes.
  TESSERA_DEVICE_INLINE index_t position(int axis) const { return centered_.origin[axis]; }

 private:
  template <class, int, class>
  friend struct detail::placed_stencil;

  tile<const T, Rank> centered_;
  per_axis<int, Rank> radius_;
  int* past_radius_;
};

}  // namespace tessera
