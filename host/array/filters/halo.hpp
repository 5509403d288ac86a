// What work on a part of an axis must see of the rest, be that part a rank's shard or a file's block.
#pragma once
#include <vector>

#include <tessera/array/filters.hpp>
#include <tessera/array/part.hpp>

#include "host/runtime/index_range.hpp"

namespace tessera::detail {

/// The axes that a filter works on in an array of `shape`, and how far it looks along each.
halo_plan halo_of(const dims& shape, const filter_kind& kind, const filter_options& options);

/// `part` of an axis of `length`, and `reach` more on each side. Only under `wrap` may it pass the axis's
/// ends. Under the other modes those are its ends too, so work on it treats them rightly.
index_range widen(index_range part, index_t length, index_t reach, border mode);

/// The stretches of the axis that a widened part consists of, in its order.
std::vector<index_range> wrapped_runs(index_range wide, index_t length);

}  // namespace tessera::detail
