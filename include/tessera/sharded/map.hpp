// Maps and filters of sharded arrays. The filters of tessera/array/filters.hpp take one as it is.
#pragma once
#include <tessera/array/filters.hpp>
#include <tessera/array/part.hpp>
#include <tessera/sharded/sharded.hpp>

namespace tessera {
namespace detail {

/// Gives `work` the rank's part with what it must see of its neighbours', and the index at which that begins.
/// Cuts the neighbours' share from the result.
shards with_halo(const shards& parts, const halo_plan& halo,
                 const std::function<strided(const strided&, const dims& first)>& work);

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
  requires element<T>
sharded<detail::convolved_t<T>> convolve(const sharded<T>& image, const array<double>& weights,
                                         const filter_options& options = {}) {
  const auto to_floats = [](const array<T>& own) { return own.template astype<detail::convolved_t<T>>(); };
  return convolve(map_parts(image, to_floats), weights, options);
}

inline namespace TESSERA_COMPILER_NAMESPACE {

/// Maps elements or values, as `map` does an array's. Nothing moves between ranks.
template <class T, class F>
auto map(const sharded<T>& source, const F& f, tile_options options = {}) {
  options.first_record += source.first() * source.own().key_shape().from(1).product();
  return map_parts(source, [&](const array<T>& own) { return map(own, f, options); });
}

/// Maps a window over every element, as on the whole array. Ranks first exchange what their windows need.
template <class T, class F>
auto map_stencil(const sharded<T>& source, const F& f, const stencil_options<T>& options = {}) {
  using stencil_type = detail::stencil_in_parts<T, F>;
  std::optional<stencil_type> stencil;
  source.ranks().together([&] { stencil.emplace(source.shape(), f, options); });
  return sharded<typename stencil_type::output>(detail::with_halo(
      source.raw(), stencil->halo(),
      [&](const detail::strided& wider, const dims& first) { return (*stencil)(wider, first).raw(); }));
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera
