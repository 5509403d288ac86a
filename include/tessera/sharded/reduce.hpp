// Reductions of sharded arrays. Every rank gets the whole result, on its device.
//
// Along the first axis, blocks of about the square root of its length are reduced, and then their results.
// So the shape alone decides the order, but a float sum may round otherwise than an unsharded array's.
#pragma once
#include <tessera/array/reduce.hpp>
#include <tessera/sharded/sharded.hpp>

namespace tessera {
namespace detail {

using fold_function = std::function<strided(const strided&, const reduce_options&)>;

/// `fold` reduces elements, and `fold_totals` what it returns.
strided fold_shards(const shards& parts, const reduce_options& over, const fold_function& fold,
                    const fold_function& fold_totals);
strided summarize(const shards& parts, dtype type, statistic kind, const reduce_options& over, dtype out);

}  // namespace detail

inline namespace TESSERA_COMPILER_NAMESPACE {

/// As an array's `reduce`: by default over the keys.
template <class T, class F>
array<T> reduce(const sharded<T>& source, const F& f, reduce_options over = {}) {
  if (over.axes.empty()) over.axes = dims::counting(0, source.own().split());
  const detail::fold_function fold = [&](const detail::strided& part, const reduce_options& axes) {
    return reduce(array<T>(part), f, axes).raw();
  };
  return array<T>(detail::fold_shards(source.raw(), over, fold, fold));
}

}  // namespace TESSERA_COMPILER_NAMESPACE
}  // namespace tessera
