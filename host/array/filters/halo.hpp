// Halos: what work on part of an axis, such as a shard or a file's block, must see of the rest.
#pragma once
#include <vector>

#include <tessera/array/filters.hpp>
#include <tessera/array/part.hpp>

#include "host/runtime/index_range.hpp"

namespace tessera::detail {

/// Returns the axes that a filter works on in an array of `shape`, and its radius along each.
halo_plan halo_of(const dims& shape, const filter_kind& kind, const filter_options& options);

/// Extends `part` of an axis of `length` by `reach` on each side. Only under `wrap` may the result pass the
/// axis's ends. Otherwise it stops at them, so the border mode applies where it should.
index_range widen(index_range part, index_t length, index_t reach, border mode);

/// Splits a widened part into the ranges of the axis that it covers, in order.
std::vector<index_range> wrapped_runs(index_range wide, index_t length);

}  // namespace tessera::detail
