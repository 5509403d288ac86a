#pragma once
#include <type_traits>

#include <tessera/array/fold.hpp>
#include <tessera/array/statistics.hpp>

namespace tessera {
inline namespace TESSERA_COMPILER_NAMESPACE {

/// Combines elements along `over.axes` with `f(T, T) -> T`, which must be associative and commutative.
/// By default the axes are the keys, which combines the records element by element.
/// The order depends on the shape alone. Like `map`, it needs nvcc to reach a GPU.
template <class T, class F>
array<T> reduce(const array<T>& source, const F& f, const reduce_options& over = {}) {
  if constexpr (std::is_class_v<F> && std::is_invocable_r_v<T, const F&, const T&, const T&>) {
    if (over.axes.empty() && source.split() == 0) return source;
    const dims axes = over.axes.empty() ? dims::counting(0, source.split()) : over.axes;
    const detail::fold_plan plan = detail::plan_fold(source.raw(), axes, over.keep_dims, "reduce");
    detail::require_elements(plan.first.length, "reduce");
    return array<T>(detail::run_fold<T, T>(plan, detail::load_as<T>{}, f));
  } else {
    static_assert(sizeof(F*) == 0,
                  "reduce: F must be a lambda or functor, callable when const, as f(T, T) -> T");
    return source;
  }
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera
