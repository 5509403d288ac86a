// Maps and filters of sharded arrays. The filters of tessera/array/filters.hpp take one as it is.
#pragma once
#include <tessera/array/filters.hpp>
#include <tessera/array/map.hpp>
#include <tessera/sharded/sharded.hpp>

namespace tessera {
namespace detail {

/// Gives `work` the rank's part with up to `reach` indices of its neighbours' on either side, and cuts those
/// from the result.
shards with_halo(const shards& parts, index_t reach, border mode,
                 const std::function<strided(const strided&)>& work);

// What the filters ask of their input.
shards apply_filter(const shards& image, dtype type, const filter_kind& kind, const filter_options& options);
inline shards chunks_of(const shards& image) { return image; }
inline shards with_elements(const shards&, shards elements) { return elements; }

}  // namespace detail

/// Replaces each rank's part with `f(array<T>) -> array<U>`, which may be anything that arrays can do.
template <class T, class F>
auto map_parts(const sharded<T>& source, const F& f) {
  using out = typename std::invoke_result_t<const F&, array<T>>::value_type;
  return sharded<out>(detail::join_shards(source.ranks(), [&] { return f(source.own()).raw(); }));
}

template <std::integral T>
requires element<T> sharded<float> convolve(const sharded<T>& image, const array<double>& weights,
                                            const filter_options& options = {}) {
  return convolve(map_parts(image, [](const array<T>& own) { return own.template astype<float>(); }), weights,
                  options);
}

inline namespace TESSERA_COMPILER_NAMESPACE {

/// Maps elements or values, as `map` does an array's. Nothing moves between ranks.
template <class T, class F>
auto map(const sharded<T>& source, const F& f, const tile_options& options = {}) {
  return map_parts(source, [&](const array<T>& own) { return map(own, f, options); });
}

/// Maps a window over every element, as on the whole array. Ranks first exchange what their windows need.
template <class T, class F>
auto map_stencil(const sharded<T>& source, const F& f, const stencil_options<T>& options = {}) {
  using out = typename decltype(map_stencil(source.own(), f, options))::value_type;
  index_t widest = 0;
  for (const index_t radius : options.radius) widest = detail::greatest(widest, radius);
  const bool crosses_ranks =
      options.axes.empty() ? detail::function_form<F>::rank == source.own().rank() : options.axes.contains(0);
  return sharded<out>(detail::with_halo(
      source.raw(), crosses_ranks ? widest : 0, options.border,
      [&](const detail::strided& wider) { return map_stencil(array<T>(wider), f, options).raw(); }));
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera
