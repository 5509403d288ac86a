// Statistics of blocks, in the very order of tessera/array/fold.hpp.
//
// Each step of that fold turns groups of consecutive entries into totals. So a step can run as soon as a
// group has arrived, and hand its totals to the next: only an unfinished group waits at each.
#include <algorithm>
#include <optional>
#include <vector>

#include "host/array/checks.hpp"
#include "host/array/file/file_blocks.hpp"
#include "host/array/map/statistics.hpp"
#include "host/array/views/layout.hpp"
#include "host/runtime/float_mode.hpp"
#include "kernels/common/array/steps.hpp"

namespace tessera::detail {
namespace {

namespace tiled = kernels::tiled;

/// The steps that an `array` of `shape` takes along the rising `folded` axes.
std::vector<fold_step> steps_of(const dims& shape, const dims& folded) {
  const index_t inner = shape.from(folded[folded.size() - 1] + 1).product();
  std::vector steps = {fold_step::of(1, shape.select(folded).product(), inner)};
  while (steps.back().remaining() > 1) steps.push_back(fold_step::of(1, steps.back().remaining(), inner));
  return steps;
}

/// Folds entries that arrive in order, as arrays of (outer, entries, inner).
class running_fold {
 public:
  /// With `means`, which are contiguous and one for each result, it sums squared deviations from them.
  running_fold(const std::vector<fold_step>& steps, fold_kernel kernel, std::optional<strided> means)
      : kernel_(std::move(kernel)), means_(std::move(means)) {
    for (const fold_step& step : steps) levels_.push_back({step, step.length, step.groups});
  }

  /// The results, once the last entries are in.
  std::optional<any_array> add(const any_array& entries) {
    std::optional<any_array> passing = entries;
    for (level& at : levels_)
      if (passing) passing = advance(at, *passing);
    return passing;
  }

 private:
  struct level {
    fold_step step;
    index_t entries_left;
    index_t groups_left;
    std::optional<strided> waiting = {};
  };

  /// Groups of `rows` x `lanes` entries, the first of them at entry `first`.
  struct group_run {
    index_t first;
    index_t groups;
    index_t rows;
    index_t lanes;
  };

  std::optional<any_array> advance(level& at, const any_array& arrived) const {
    const any_array entries = {at.waiting ? concatenate(*at.waiting, arrived.raw(), 1) : arrived.raw(),
                               arrived.type()};
    const index_t count = entries.shape()[1];
    const index_t lanes = at.step.lanes;
    const index_t groups = std::min(count / (fold_step::depth * lanes), at.groups_left - 1);
    const index_t used = groups * fold_step::depth * lanes;
    const index_t rest = count - used;

    std::vector<group_run> runs = {{0, groups, fold_step::depth, lanes}};
    if (count == at.entries_left) {
      // The last group ends in the middle of a row, so its first lanes are one row longer.
      const index_t longer = rest % lanes;
      runs.push_back({used, 1, rest / lanes + 1, longer});
      runs.push_back({used + longer, 1, rest / lanes, lanes - longer});
    }
    at.entries_left -= used;
    at.groups_left -= groups;
    at.waiting.reset();
    if (rest > 0) {
      const strided tail = narrow(entries.raw(), 1, used, rest);
      at.waiting = allocate_like(tail, tail.element_size);  // a view would keep the whole block alive
      assign(*at.waiting, tail);
    }

    std::optional<any_array> totals;
    for (const group_run& run : runs) {
      if (run.groups * run.lanes == 0) continue;
      const any_array more = fold_groups(at, entries, run);
      totals = totals ? any_array(concatenate(totals->raw(), more.raw(), 1), more.type()) : more;
    }
    return totals;
  }

  any_array fold_groups(const level& at, const any_array& entries, const group_run& run) const {
    const index_t outer = entries.shape()[0];
    const index_t inner = entries.shape()[2];
    const index_t row = at.step.lanes * inner;
    strided view = narrow(entries.raw(), 1, run.first, 1);
    view.shape = {outer, run.groups, run.rows, run.lanes * inner};
    view.strides = {entries.shape()[1] * inner, fold_step::depth * row, row, 1};
    const fold_plan plan = {contiguous(view),
                            {outer * run.groups, run.rows, run.lanes * inner, /*lanes=*/1, /*groups=*/1},
                            {outer, run.groups * run.lanes, inner}};
    if (!means_ || &at != &levels_.front()) return kernel_(plan, entries.type());

    strided repeated = *means_;
    repeated.shape = plan.result_shape;
    repeated.strides = {inner, 0, 1};
    return tiled::squared_deviations(plan, entries.type(), contiguous(repeated).as<double>());
  }

  fold_kernel kernel_;
  std::optional<strided> means_;
  std::vector<level> levels_;
};

/// One pass over the file. The result keeps the `folded` axes, with extent 1.
any_array fold_blocks(const blocks& values, const dims& folded, const fold_kernel& kernel,
                      const std::optional<any_array>& means = {}) {
  const std::vector<fold_step> steps = steps_of(values.shape, folded);
  const dims kept = other_axes(folded, values.shape.size());
  const int inner_axes = values.shape.size() - 1 - folded[folded.size() - 1];
  const dims outer = kept.first(kept.size() - inner_axes);
  const dims inner = kept.from(outer.size());
  const auto results_of = [&](box part) {
    for (const index_t axis : folded) {
      part.first[axis] = 0;
      part.shape[axis] = 1;
    }
    return part;
  };

  index_t most_waiting = 0;
  for (const fold_step& step : steps)
    most_waiting += std::min(step.length, (fold_step::depth + 1) * step.lanes);
  const auto cost = [&](const dims& block) -> block_cost {
    // A block is copied to gather its axes, to join the waiting entries, and to part its groups.
    return {.memory = 2 * bytes_in(block, values.type) +
                      2 * static_cast<double>(most_waiting) * bytes_in(block.select(kept), dtype::float64)};
  };

  std::optional<running_fold> fold;
  std::optional<any_array> result;
  const auto take = [&](const box& part, const any_array& block) {
    const box place = results_of(part);
    if (!fold)
      fold.emplace(steps, kernel,
                   means ? std::optional(contiguous(part_of(*means, place).raw())) : std::nullopt);
    const strided gathered = contiguous(select_axes(block.raw(), join(join(outer, folded), inner), 0));
    const auto size_of_axes = [&](const dims& axes) { return part.shape.select(axes).product(); };
    const dims entries = {size_of_axes(outer), size_of_axes(folded), size_of_axes(inner)};
    const std::optional<any_array> totals = fold->add({reinterpret(gathered, entries, 0), block.type()});
    if (!totals) return;
    fold.reset();
    if (!result)
      result.emplace(
          allocate(size_of(totals->type()), results_of({values.shape, values.shape}).shape, 0, values.how),
          totals->type());
    assign(part_of(*result, place).raw(), reinterpret(totals->raw(), place.shape, 0));
  };
  stream_blocks(values, {cost, folded, take});
  return result.value();
}

}  // namespace

strided summarize(const blocks& values, dtype type, statistic kind, const reduce_options& over, dtype out) {
  const default_float_mode mode;
  if (values.shape.product() <= 1) return summarize(load_blocks(values).raw(), type, kind, over, out);
  const auto folded = [&] { return folded_axes("reduce", values.shape, over.axes); };
  const auto fold = [&](const fold_kernel& kernel) { return fold_blocks(values, folded(), kernel); };
  const auto deviations = [&](const array<double>& means) {
    return fold_blocks(values, folded(), tiled::float_sums, means).as<double>();
  };
  return summarize({values.shape, over, values.how, fold, deviations}, kind, out);
}

}  // namespace tessera::detail
