// Runs a user's function over an array, inlined into one kernel or one parallel loop.
//
// The function is a functor or a lambda, marked TESSERA_HOST_DEVICE. To reach an array on a GPU, the calling
// file must be compiled by nvcc; otherwise the call throws `device_error`.
#pragma once
#include <type_traits>

#include <tessera/array/forms.hpp>
#include <tessera/array/map_plan.hpp>
#include <tessera/array/signature.hpp>

namespace tessera {
namespace detail {

template <class Source>
concept mappable = requires(const Source& source) { elements_of(source.raw()); };

}  // namespace detail

inline namespace TESSERA_COMPILER_NAMESPACE {

/// Maps an `array`, `chunked` or `stacked`, and returns the same kind. The form follows from the parameters:
///
///   element   `f(T x) -> U`
///   tile      `f(team, tile<const T, Rank> in, tile<U, OutRank> out)`, for each value, chunk or batch
///
/// A tile function must write all of `out`. Chunks may change shape on an axis that is whole, or even and
/// without a halo; dropped axes remain with extent 1. Batches keep their length, or each become one record.
template <template <class> class Source, class T, class F>
  requires detail::mappable<Source<T>>
auto map(const Source<T>& source, const F& f, const tile_options& options = {}) {
  if constexpr (detail::has_form<F, detail::form::tile, T>) {
    using form = detail::function_form<F>;
    using out = typename form::output;
    tile_options all = options;  // NOLINT(performance-unnecessary-copy-initialization): some forms add to it
    if constexpr (requires { f.out_shape(dims{}); })
      if (!all.out_shape) all.out_shape = [&f](const dims& shape) -> dims { return f.out_shape(shape); };
    const auto plan = detail::plan_map(source.raw(), {form::rank, form::out_rank, sizeof(out)}, all);
    detail::run_tiles<T, form::rank, out, form::out_rank>(plan.job, f);
    return Source<out>(plan.result);
  } else if constexpr (detail::element_function<F, T>) {
    using out = std::remove_cvref_t<std::invoke_result_t<const F&, const T&>>;
    const detail::strided in = detail::elements_of(source.raw());
    const detail::strided result = detail::allocate_like(in, sizeof(out));
    detail::run_elements<T, out>(in, result, f);
    return Source<out>(detail::with_elements(source.raw(), result));
  } else {
    static_assert(sizeof(F*) == 0,
                  "map: F must be a lambda or functor, callable when const, as f(T) -> U or as "
                  "f(team, tile<const T, Rank>, tile<U, OutRank>); f(window<T, Rank>) needs map_stencil");
    return source;
  }
}

/// Maps `f(window<T, Rank>) -> U` over every element of an `array` or `chunked`, and returns the same kind.
///
/// On an axis whose halo covers the radius, the result is that of the unchunked array. With less halo, each
/// chunk and its halo is an image of its own, with the border mode at its edges.
/// Throws `input_error` if `f` looks past the radius. To learn that, the call waits for a GPU.
template <template <class> class Source, class T, class F>
  requires detail::mappable<Source<T>>
auto map_stencil(const Source<T>& source, const F& f, const stencil_options<T>& options = {}) {
  if constexpr (detail::has_form<F, detail::form::stencil, T>) {
    using out = typename detail::function_form<F>::output;
    constexpr int rank = detail::function_form<F>::rank;
    const auto plan = detail::plan_stencil(detail::chunks_of(source.raw()), {rank, rank, sizeof(out)},
                                           options.radius, options.axes);
    detail::stencil_tiles<T, rank, out, F> tiles = {
        f, {}, options.border, options.fill, plan.past_radius.template as<int>()};
    for (int axis = 0; axis < rank; ++axis) tiles.radius[axis] = plan.radius[axis];
    detail::run_tiles<T, rank, out, rank>(plan.job, tiles);
    detail::check_reach(plan);
    return Source<out>(detail::with_elements(source.raw(), plan.result));
  } else {
    static_assert(
        sizeof(F*) == 0,
        "map_stencil: F must be a lambda or functor, callable when const, as f(window<T, Rank>) -> U");
    return source;
  }
}

/// Turns each chunk, or each record of an `array`, into one element: what member 0 of the team returns from
/// `f(team, tile<const T, Rank>) -> U`. The result has only key axes: the record's key, then the grid.
template <template <class> class Source, class T, class F>
  requires detail::mappable<Source<T>>
auto map_generic(const Source<T>& source, const F& f, std::size_t scratch_bytes = 0) {
  if constexpr (detail::has_form<F, detail::form::summary, T>) {
    using out = typename detail::function_form<F>::output;
    constexpr int rank = detail::function_form<F>::rank;
    const auto plan = detail::plan_summary(source.raw(), {rank, 0, sizeof(out)}, scratch_bytes);
    detail::run_tiles<T, rank, out, 0>(plan.job, detail::summary_tiles<T, rank, out, F>{f});
    return array<out>(plan.result);
  } else {
    static_assert(sizeof(F*) == 0,
                  "map_generic and filter: F must be a lambda or functor, callable when const, as "
                  "f(team, tile<const T, Rank>) -> U; filter also takes f(T) -> bool");
    return array<bool>();
  }
}

/// The records for which `keep(team, tile<const T, Rank>)` is true, or `keep(T)` if values are scalars.
/// They stay in order, along one key axis. With none the shape is (0).
template <class T, class F>
array<T> filter(const array<T>& records, const F& keep) {
  const auto verdicts = [&] {
    if constexpr (detail::function_form<F>::kind == detail::form::unknown && detail::element_function<F, T>)
      return map(records, keep);
    else
      return map_generic(records, keep);
  }();
  static_assert(std::is_same_v<decltype(verdicts), const array<bool>>, "filter: F must return bool");
  return records.compress(verdicts);
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera
