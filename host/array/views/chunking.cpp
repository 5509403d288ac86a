#include <algorithm>

#include <tessera/array/chunked.hpp>

#include "host/array/checks.hpp"
#include "host/array/views/layout.hpp"
#include "kernels/common/arithmetic.hpp"

namespace tessera::detail {
namespace {

using kernels::ceil_div;

chunking with_dummy_axis_if_scalar(chunking chunks) {
  if (!chunks.plan.empty()) return chunks;
  return {insert_axis(chunks.array, chunks.array.rank()), {1}, {0}, true};
}

chunking without_dummy_axis(const chunking& chunks) {
  return chunks.has_dummy_axis ? chunking{unchunk(chunks)} : chunks;
}

void check_length(const dims& lengths, index_t length, index_t axis, const dims& shape) {
  if (length < 1 || length > shape[axis])
    refuse("chunk: the lengths are {}, but on axis {} of the values {} a length is from 1 to {}", lengths,
           axis, shape, shape[axis]);
}

void set_halo(chunking& chunks, const dims& axes, const dims& halo) {
  if (halo.empty()) return;
  const dims widths = one_for_each("chunk", "halo", halo, axes.size());
  for (int i = 0; i < axes.size(); ++i) {
    if (widths[i] < 0 || widths[i] > max_tile_extent)
      refuse("chunk: the halo is {}, but a width is from 0 to {}", halo, max_tile_extent);
    chunks.halo[axes[i]] = widths[i];
  }
}

void check_number(std::string_view what, index_t number, index_t count) {
  if (number < 0 || number >= count) refuse("there is no {} {} among {}", what, number, count);
}

}  // namespace

dims chunking::grid() const {
  dims counts = plan;
  for (int axis = 0; axis < plan.size(); ++axis)
    counts[axis] = ceil_div(array.shape[array.split + axis], plan[axis]);
  return counts;
}

chunking whole_values(const strided& array) {
  dims plan = array.value_shape();
  // NOLINTNEXTLINE(modernize-loop-convert): its range is const
  for (int axis = 0; axis < plan.size(); ++axis) plan[axis] = std::max<index_t>(plan[axis], 1);
  return {array, plan, dims::filled(plan.size(), 0)};
}

chunking chunk(const strided& array, const dims& lengths, const chunk_options& options) {
  chunking chunks = with_dummy_axis_if_scalar(whole_values(array));
  const dims values = chunks.array.value_shape();
  if (options.axes.empty() && lengths.size() > values.size())
    refuse("chunk: the lengths {} are too many for the value axes of {}", lengths, describe(array));
  const dims axes = options.axes.empty() ? dims::counting(0, lengths.size()) : options.axes;
  check_axes("chunk, among the values", axes, values);
  const dims each = one_for_each("chunk", "lengths", lengths, axes.size());
  for (int i = 0; i < axes.size(); ++i) {
    check_length(lengths, each[i], axes[i], values);
    chunks.plan[axes[i]] = each[i];
  }
  set_halo(chunks, axes, options.halo);
  return chunks;
}

chunking chunk(const strided& array, chunk_bytes budget, const chunk_options& options) {
  if (budget.bytes < 1) refuse("chunk: the size is {} bytes, but must be positive", budget.bytes);
  chunking chunks = with_dummy_axis_if_scalar(whole_values(array));
  const int rank = chunks.plan.size();
  const dims axes = options.axes.empty() ? dims::counting(0, rank) : options.axes;
  check_axes("chunk, among the values", axes, chunks.array.value_shape());
  for (const index_t axis : sorted(axes, rank)) {
    const index_t index_bytes = chunks.plan.product() / chunks.plan[axis] * array.element_size;
    chunks.plan[axis] = std::clamp<index_t>(budget.bytes / index_bytes, 1, chunks.plan[axis]);
  }
  set_halo(chunks, axes, options.halo);
  return chunks;
}

strided unchunk(const chunking& chunks) {
  return chunks.has_dummy_axis && chunks.array.shape[chunks.array.rank() - 1] == 1
             ? squeeze(chunks.array, {chunks.array.rank() - 1})
             : chunks.array;
}

bool is_uniform(const chunking& chunks) {
  return std::ranges::equal(chunks.array.value_shape(), chunks.plan,
                            [](index_t extent, index_t length) { return extent % length == 0; });
}

dims chunk_key(const chunking& chunks, index_t number) {
  const dims keys = join(chunks.array.key_shape(), chunks.grid());
  check_number("chunk", number, keys.product());
  return unravel(number, keys);
}

strided chunk_at(const chunking& chunks, index_t number) {
  const dims key = chunk_key(chunks, number);
  strided view = chunks.array;
  const int split = view.split;
  for (int axis = 0; axis < view.rank(); ++axis) {
    const index_t length = axis < split ? 1 : chunks.plan[axis - split];
    const index_t halo = axis < split ? 0 : chunks.halo[axis - split];
    const index_t first = std::max<index_t>(key[axis] * length - halo, 0);
    view = narrow(view, axis, first, std::min((key[axis] + 1) * length + halo, view.shape[axis]) - first);
  }
  return select_axes(view, dims::counting(split, view.rank()), 0);
}

chunking keys_to_values(const chunking& chunks, const dims& axes, const dims& lengths) {
  const chunking plain = without_dummy_axis(chunks);
  const int split = plain.array.split;
  check_axes("keys_to_values", axes, plain.array.key_shape());
  const dims each =
      lengths.empty() ? lengths : one_for_each("keys_to_values", "lengths", lengths, axes.size());

  chunking moved = whole_values(keyed_by(plain.array, other_axes(axes, split)));
  for (int i = 0; i < each.size(); ++i) {
    const auto place = std::ranges::count_if(axes, [&](index_t axis) { return axis < axes[i]; });
    check_length(lengths, each[i], place, moved.array.value_shape());
    moved.plan[place] = each[i];
  }
  moved.plan = join(moved.plan.first(axes.size()), plain.plan);
  moved.halo = join(moved.halo.first(axes.size()), plain.halo);
  return with_dummy_axis_if_scalar(moved);
}

chunking values_to_keys(const chunking& chunks, const dims& axes) {
  const chunking plain = without_dummy_axis(chunks);
  const int split = plain.array.split;
  check_axes("values_to_keys", axes, plain.array.value_shape());
  const dims staying = other_axes(axes, plain.plan.size());
  return with_dummy_axis_if_scalar(
      {keyed_by(plain.array, join(dims::counting(0, split), shifted(axes, split))),
       plain.plan.select(staying), plain.halo.select(staying)});
}

index_t stacking::count() const {
  const index_t total = records.shape[0];
  return total / partition * ceil_div(partition, batch) + ceil_div(total % partition, batch);
}

stacking stack(const strided& array, index_t size, index_t partitions) {
  if (size < 0 || partitions < 1)
    refuse("stack: the size is {} and the partitions {}, but they must be at least 0 and 1", size,
           partitions);
  const index_t total = array.key_shape().product();
  const index_t partition = (std::max<index_t>(total, 1) - 1) / partitions + 1;
  const strided records = array.split == 1 ? array : reshape(array, {total}, array.value_shape());
  return {with_split(records, 0), array.key_shape(), partition,
          size == 0 ? partition : std::min(size, partition)};
}

strided batch_at(const stacking& batches, index_t number) {
  check_number("batch", number, batches.count());
  const index_t per_partition = ceil_div(batches.partition, batches.batch);
  const index_t start = number / per_partition * batches.partition;
  const index_t first = start + number % per_partition * batches.batch;
  const index_t last = std::min({first + batches.batch, start + batches.partition, batches.records.shape[0]});
  return narrow(batches.records, 0, first, last - first);
}

strided unstack(const stacking& batches) {
  const strided records = with_split(batches.records, 1);
  return batches.key_shape.size() == 1 ? records : reshape(records, batches.key_shape, records.value_shape());
}

}  // namespace tessera::detail
