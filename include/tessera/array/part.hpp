// Windows on a part of a larger array, be that a file's block or a rank's shard.
#pragma once
#include <string_view>

#include <tessera/array/map.hpp>

namespace tessera::detail {

/// How far work on an element looks. By default nowhere.
struct halo_plan {
  dims axes = {};
  dims reach = {};
  border mode = border::reflect;
};

/// Checks the `radius` and `axes` of a window that has `rank` axes. `call` names the caller in errors.
halo_plan halo_of(std::string_view call, const dims& shape, int rank, const dims& radius, const dims& axes,
                  border mode);

/// Calls `f` with a part's windows, their `position` and `contains` being those of the whole array.
template <class T, int Rank, class F>
struct placed_stencil {
  F f;
  per_axis<index_t, Rank> first;
  per_axis<index_t, Rank> extents;

  TESSERA_DEVICE_INLINE typename function_form<F>::output operator()(window<T, Rank> in_part) const {
    tile<const T, Rank>& placed = in_part.centered_;
    for (int axis = 0; axis < Rank; ++axis) {
      placed.origin[axis] += first[axis];
      placed.begin[axis] = -placed.origin[axis];
      placed.end[axis] = extents[axis] - placed.origin[axis];
    }
    return f(in_part);
  }
};

inline namespace TESSERA_COMPILER_NAMESPACE {

/// A `map_stencil` of an array of `shape`, which is run part by part.
template <class T, class F>
class stencil_in_parts {
  static_assert(has_form<F, form::stencil, T>, "map_stencil: F must be callable as f(window<T, Rank>) -> U");
  static constexpr int rank = function_form<F>::rank;

 public:
  using output = typename function_form<F>::output;

  stencil_in_parts(const dims& shape, const F& f, const stencil_options<T>& options)
      : shape_(shape),
        f_(f),
        options_(options),
        halo_(halo_of("map_stencil", shape, rank, options.radius, options.axes, options.border)) {}

  const halo_plan& halo() const { return halo_; }

  /// `part` includes its halo, and begins at the index `first`.
  array<output> operator()(const strided& part, const dims& first) const {
    placed_stencil<T, rank, F> placed = {f_, {}, {}};
    for (int axis = 0; axis < rank; ++axis) {
      placed.first[axis] = first[halo_.axes[axis]];
      placed.extents[axis] = shape_[halo_.axes[axis]];
    }
    return map_stencil(array<T>(part), placed, options_);
  }

 private:
  dims shape_;
  F f_;
  stencil_options<T> options_;
  halo_plan halo_;
};

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera::detail
