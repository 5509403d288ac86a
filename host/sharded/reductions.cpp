#include <tessera/sharded/reduce.hpp>

#include "host/array/checks.hpp"
#include "host/array/layout.hpp"
#include "host/comm/agreement.hpp"
#include "host/comm/membership.hpp"
#include "host/sharded/moves.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;

strided gathered(const rank_group& ranks, const strided& own) {
  return gather_all(join_shards(ranks, [&] { return with_split(own, 1); }), ranks.how());
}

/// One result for each of this rank's blocks, along the first axis.
strided fold_blocks(const own_blocks& own, const dims& axes, const folder& fold) {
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

folder summarizing(dtype type, statistic kind, dtype out) {
  return [=](const strided& values, const reduce_options& over) {
    return summarize({values, type}, kind, over, out);
  };
}

/// The sums of squared distances from `means` within each block, of which the first axis counts.
folder squaring_about(const array<double>& means, dtype type) {
  return [=](const strided& blocks, const reduce_options& over) {
    strided repeated = insert_axis(means.raw(), 0);
    repeated.shape[0] = blocks.shape[0];
    repeated.strides[0] = 0;
    const fold_plan plan = plan_fold(blocks, over.axes, over.keep_dims, "variance");
    return tiled::squared_deviations(plan, type, contiguous(repeated).as<double>()).raw();
  };
}

}  // namespace

strided fold_shards(const shards& parts, const reduce_options& over, const folder& fold,
                    const folder& fold_totals) {
  return together(parts.ranks, [&] {
    agree(parts.ranks.member(), {{"the axes to reduce", to_string(over.axes)}});
    check_axes("reduce", over.axes, parts.shape());
    const dims axes = over.axes.empty() ? dims::counting(0, parts.own.rank()) : over.axes;
    if (!axes.contains(0)) return with_split(gathered(parts.ranks, fold(parts.own, over)), 0);
    return fold_totals(gathered(parts.ranks, fold_blocks(own_blocks(parts), axes, fold)), over);
  });
}

strided summarize(const shards& parts, dtype type, statistic kind, const reduce_options& over, dtype out) {
  const bool is_extreme = kind == statistic::minimum || kind == statistic::maximum;
  const bool crosses_ranks = over.axes.empty() || over.axes.contains(0);
  if (is_extreme || !crosses_ranks || out == dtype::int64 || out == dtype::uint64)
    return fold_shards(parts, over, summarizing(type, kind, out), summarizing(out, kind, out));

  return together(parts.ranks, [&] {
    const folder add_doubles = summarizing(dtype::float64, statistic::sum, dtype::float64);
    const auto total_of = [&](const folder& fold) {
      return array<double>(fold_shards(parts, over, fold, add_doubles));
    };
    array<double> result = total_of(summarizing(type, statistic::sum, dtype::float64));
    if (kind == statistic::sum) return any_array(result).astype(out).raw();

    const index_t count = (over.axes.empty() ? parts.shape() : parts.shape().select(over.axes)).product();
    if (count == 0) refuse("mean: the axes to reduce have no elements");
    result = tiled::divide(result, count);
    if (kind != statistic::mean)
      result = tiled::divide(total_of(squaring_about(result, type)), count,
                             kind == statistic::variance ? tiled::then::nothing : tiled::then::square_root);
    return any_array(result).astype(out).raw();
  });
}

}  // namespace tessera::detail
