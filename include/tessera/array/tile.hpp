#pragma once
#include <type_traits>
#include <utility>

#include <tessera/element.hpp>

#define TESSERA_DEVICE_INLINE TESSERA_HOST_DEVICE inline __attribute__((always_inline))

#ifdef __CUDA_ARCH__
#define TESSERA_DEVICE_UNROLL(count) _Pragma(TESSERA_STRING(unroll count))
#define TESSERA_STRING(text) #text
#else
#define TESSERA_DEVICE_UNROLL(count)
#endif

namespace tessera {

/// One number for each of `Rank` axes. On a GPU it stays in registers as long as the indices are constants.
template <class T, int Rank>
struct per_axis {
  T values[Rank > 0 ? Rank : 1];

  TESSERA_DEVICE_INLINE T& operator[](int axis) { return values[axis]; }
  TESSERA_DEVICE_INLINE const T& operator[](int axis) const { return values[axis]; }
  TESSERA_DEVICE_INLINE index_t product(int first_axis = 0) const {
    index_t result = 1;
    for (int axis = first_axis; axis < Rank; ++axis) result *= values[axis];
    return result;
  }
};

/// What a tile function sees of an array: a chunk, a piece of one, a record's value or a batch.
/// Index 0 is the tile's own first element. Its halo lies at negative indices and from `shape` on.
template <class T, int Rank>
struct tile {
  T* data;
  per_axis<int, Rank> shape;  ///< without the halo
  per_axis<index_t, Rank> strides;
  per_axis<index_t, Rank> begin;   ///< the first index that may be read: 0, or less with a halo
  per_axis<index_t, Rank> end;     ///< one past the last
  per_axis<index_t, Rank> origin;  ///< where index 0 lies in the record's value
  index_t record;                  ///< the row-major number of the record's key

  template <class... Index>
  TESSERA_DEVICE_INLINE T& operator()(Index... index) const {
    static_assert(sizeof...(Index) == Rank, "a tile takes one index for each of its axes");
    return (*this)[{{static_cast<index_t>(index)...}}];
  }
  TESSERA_DEVICE_INLINE T& operator[](const per_axis<index_t, Rank>& index) const {
    index_t offset = 0;
    for (int axis = 0; axis < Rank; ++axis) offset += index[axis] * strides[axis];
    return data[offset];
  }

  /// Whether the index lies in the tile or its halo.
  template <class... Index>
  TESSERA_DEVICE_INLINE bool contains(Index... index) const {
    static_assert(sizeof...(Index) == Rank, "a tile takes one index for each of its axes");
    const per_axis<index_t, Rank> at = {{static_cast<index_t>(index)...}};
    bool inside = true;
    for (int axis = 0; axis < Rank; ++axis)
      inside = inside && begin[axis] <= at[axis] && at[axis] < end[axis];
    return inside;
  }

  /// The box of `extents` whose first element is at `corner`. It sees all that this tile sees.
  TESSERA_DEVICE_INLINE tile part(const per_axis<int, Rank>& corner,
                                  const per_axis<int, Rank>& extents) const {
    tile box = *this;
    box.shape = extents;
    for (int axis = 0; axis < Rank; ++axis) {
      box.data += corner[axis] * strides[axis];
      box.begin[axis] -= corner[axis];
      box.end[axis] -= corner[axis];
      box.origin[axis] += corner[axis];
    }
    return box;
  }

  /// The tile and its halo as one tile, whose index 0 is the halo's corner.
  TESSERA_DEVICE_INLINE tile with_halo() const {
    per_axis<int, Rank> corner, extents;
    for (int axis = 0; axis < Rank; ++axis) {
      corner[axis] = begin[axis];
      extents[axis] = end[axis] - begin[axis];
    }
    return part(corner, extents);
  }

  /// A row-major tile on memory such as a team's scratch. Rows start `pitch` elements apart.
  TESSERA_DEVICE_INLINE static tile dense(T* data, const per_axis<int, Rank>& shape, int pitch = 0) {
    tile result = {data, shape};
    int stride = 1;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      result.strides[axis] = stride;
      result.end[axis] = shape[axis];
      stride *= axis == Rank - 1 && pitch != 0 ? pitch : shape[axis];
    }
    return result;
  }
};

namespace detail {

template <class F, int Rank, int... Axis>
TESSERA_DEVICE_INLINE decltype(auto) call_at(F& f, [[maybe_unused]] const per_axis<int, Rank>& at,
                                             std::integer_sequence<int, Axis...>) {
  return f(at[Axis]...);
}

/// `f(at[0], at[1], ...)`.
template <class F, int Rank>
TESSERA_DEVICE_INLINE decltype(auto) call_at(F& f, const per_axis<int, Rank>& at) {
  return call_at(f, at, std::make_integer_sequence<int, Rank>{});
}

/// The position of a row-major number among the axes from `first_axis` on.
template <class Number, int Rank>
TESSERA_DEVICE_INLINE per_axis<int, Rank> unravel(Number number, const per_axis<int, Rank>& shape,
                                                  int first_axis = 0) {
  per_axis<int, Rank> at = {};
  for (int axis = Rank - 1; axis > first_axis; --axis) {
    at[axis] = number % shape[axis];
    number /= shape[axis];
  }
  if (first_axis < Rank) at[first_axis] = number;
  return at;
}

template <class T>
TESSERA_DEVICE_INLINE constexpr T least(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <class T>
TESSERA_DEVICE_INLINE constexpr T greatest(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

/// Room for a `T`, which need not have a default constructor.
template <class T>
union slot {
  TESSERA_DEVICE_INLINE slot() {}
  T value;
};

}  // namespace detail
}  // namespace tessera
