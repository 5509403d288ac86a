#include <tessera/sharded/reduce.hpp>

#include "host/array/checks.hpp"
#include "host/array/map/statistics.hpp"
#include "host/array/sharded/moves.hpp"
#include "host/array/views/layout.hpp"
#include "host/comm/agreement.hpp"
#include "host/comm/group_member.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;

strided gathered(const rank_group& ranks, const strided& own) {
  return gather_all(join_shards(ranks, [&] { return with_split(own, 1); }), ranks.how());
}

/// Returns one result for each of this rank's blocks, along the first axis.
strided fold_blocks(const own_blocks& own, const dims& axes, const fold_function& fold) {
  const auto fold_equal = [&](index_t first, index_t blocks, index_t length) {
    const dims shape = join({blocks, length}, own.elements.shape.from(1));
    const strided totals = fold(reinterpret(records(own.elements, {first, blocks * length}), shape, 1),
                                {shifted(axes, 1), true});
    return reinterpret(contiguous(totals), join({blocks}, totals.shape.from(2)), 1);
  };
  const index_t rest = own.elements.shape[0] % own.length;
  const strided whole = fold_equal(0, own.elements.shape[0] / own.length, own.length);
  return rest == 0 ? whole : concatenate(whole, fold_equal(own.elements.shape[0] - rest, 1, rest), 0);
}

/// The returned function reads the type `in` when it is called, and sets `out` to its result's type.
fold_function folding(const fold_kernel& kernel, const dtype& in, dtype& out) {
  return [kernel, &in, &out](const strided& values, const reduce_options& over) {
    const any_array result = kernel(plan_fold(values, over.axes, over.keep_dims, "reduce"), in);
    out = result.type();
    return result.raw();
  };
}

/// The returned function sums (x - mean)^2 within each block. The first axis numbers the blocks.
fold_function squaring_about(const array<double>& means, dtype type) {
  return [=](const strided& blocks, const reduce_options& over) {
    strided repeated = insert_axis(means.raw(), 0);
    repeated.shape[0] = blocks.shape[0];
    repeated.strides[0] = 0;
    const fold_plan plan = plan_fold(blocks, over.axes, over.keep_dims, "variance");
    return tiled::squared_deviations(plan, type, contiguous(repeated).as<double>()).raw();
  };
}

}  // namespace

strided fold_shards(const shards& parts, const reduce_options& over, const fold_function& fold,
                    const fold_function& fold_totals) {
  return together(parts.ranks, [&] {
    require_same_on_all_ranks(parts.ranks.member(), {{"the axes to reduce", to_string(over.axes)}});
    check_axes("reduce", over.axes, parts.shape());
    const dims axes = over.axes.empty() ? dims::counting(0, parts.own.rank()) : over.axes;
    if (!axes.contains(0)) return with_split(gathered(parts.ranks, fold(parts.own, over)), 0);
    return fold_totals(gathered(parts.ranks, fold_blocks(own_blocks(parts), axes, fold)), over);
  });
}

strided summarize(const shards& parts, dtype type, statistic kind, const reduce_options& over, dtype out) {
  const auto summarizing = [&](const strided& values, const reduce_options& axes) {
    return summarize(values, type, kind, axes, out);
  };
  if (!over.axes.empty() && !over.axes.contains(0)) return fold_shards(parts, over, summarizing, {});

  dtype totals = dtype::float64;
  const auto fold = [&](const fold_kernel& kernel) {
    strided result = fold_shards(parts, over, folding(kernel, type, totals), folding(kernel, totals, totals));
    return any_array(std::move(result), totals);
  };
  const auto deviations = [&](const array<double>& means) {
    return array<double>(
        fold_shards(parts, over, squaring_about(means, type), folding(tiled::float_sums, totals, totals)));
  };
  return together(parts.ranks, [&] {
    return summarize({parts.shape(), over, parts.own.how, fold, deviations}, kind, out);
  });
}

}  // namespace tessera::detail
