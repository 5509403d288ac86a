#include <algorithm>
#include <bit>

#include <tessera/array/fold.hpp>

#include "host/array/checks.hpp"
#include "host/array/views/layout.hpp"
#include "kernels/common/arithmetic.hpp"
#include "kernels/common/array/tuning.hpp"

namespace tessera::detail {

fold_step fold_step::of(index_t outer, index_t length, index_t inner) {
  // These two numbers and `depth` fix the order of every sum: changing one changes results.
  constexpr index_t row_width = 64;
  constexpr index_t fewest_rows = 16;
  const index_t wanted = std::min(row_width / std::max<index_t>(inner, 1), length / fewest_rows);
  const index_t lanes = std::bit_floor<std::uint64_t>(std::max<index_t>(wanted, 1));
  return {outer, length, inner, lanes, std::max<index_t>(kernels::ceil_div(length / lanes, depth), 1)};
}

dims folded_axes(const char* call, const dims& shape, const dims& axes) {
  check_axes(call, axes, shape);
  return axes.empty() ? dims::counting(0, shape.size()) : sorted(axes, shape.size());
}

dims folded_shape(dims shape, const dims& folded, bool keep_dims) {
  for (const index_t axis : folded) shape[axis] = 1;
  return keep_dims ? shape : shape.select(other_axes(folded, shape.size()));
}

fold_plan plan_fold(const strided& array, const dims& axes, bool keep_dims, const char* call) {
  const int rank = array.rank();
  const dims folded = folded_axes(call, array.shape, axes);
  const dims kept = other_axes(folded, rank);

  // The folded axes gather at the last of them, which moves nothing if they are already side by side.
  const int before = folded.empty() ? 0 : folded[folded.size() - 1] + 1 - folded.size();
  const dims outer = kept.first(before);
  const dims inner = kept.from(before);
  const auto size_of_axes = [&](const dims& some) { return array.shape.select(some).product(); };

  return {contiguous(select_axes(array, join(join(outer, folded), inner), 0)),
          fold_step::of(size_of_axes(outer), size_of_axes(folded), size_of_axes(inner)),
          folded_shape(array.shape, folded, keep_dims)};
}

execution threads_for(const strided& array) {
  execution how = array.how;
  if (array.size() < kernels::tiled::fewest_parallel_elements) how.threads = 1;
  return how;
}

void require_elements(index_t folded_count, const char* call) {
  if (folded_count == 0) refuse("{}: the axes to reduce have no elements", call);
}

}  // namespace tessera::detail
