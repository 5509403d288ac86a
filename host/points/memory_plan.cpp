#include "host/points/memory_plan.hpp"

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"

namespace tessera {
namespace {

constexpr index_t megabyte = 1 << 20;
constexpr index_t smallest_batch = 64;

/// On the host, this much for centers and samples counts as part of the program and not against a budget.
constexpr index_t host_allowance = 16 * megabyte;

/// Asking the system takes longer than a tiny job does, so the host is taken to have room for one.
index_t budget_for(const queue& on, index_t wanted) {
  constexpr std::size_t surely_free = 32 * megabyte;
  const std::size_t allowed = on.how().memory;
  if (on.where().is_cuda() || wanted > 24 * megabyte)
    return memory_budget(on.where(), allowed, on.how().allocator);
  return static_cast<index_t>(allowed > 0 ? std::min(allowed, surely_free) : surely_free);
}

/// Distances; on a GPU also the screen's findings, the lists of moved and undecided rows, and the sort's
/// arrays.
index_t scratch_per_row(device where, int columns) { return where.is_cuda() ? 48 + columns / 16 : 8; }

/// A CPU batch stays in cache from reading to labelling, and a GPU's hides its launches.
/// Either has enough rows to repay rounding the centers for it.
index_t preferred_batch(const queue& on, const job_shape& shape, int k) {
  const index_t bytes = on.where().is_cuda() ? 256 * megabyte : std::min(on.threads(), 64) * 4 * megabyte;
  return std::max({bytes / (shape.row_bytes() + 16), index_t{8} * k, index_t{512} * on.threads()});
}

}  // namespace

memory_plan plan_memory(const job& work, const job_shape& shape, const workload& load, index_t loaded_bytes) {
  const queue& on = work.queue;
  const index_t rows = std::max<index_t>(shape.own_rows, 1);
  const index_t most = std::min(rows, work.max_batch_rows);
  memory_plan whole{.batch_rows = most, .keeps_labels = true, .copy_rows = rows, .loaded_rows = rows};
  if (load.planned_for) return whole;
  const index_t label = sizeof(label_t);
  const index_t norm = load.metric == metric::cosine ? 8 : 0;
  const index_t scratch = scratch_per_row(on.where(), shape.columns);
  const index_t fixed =
      on.where().is_cuda() ? load.other_bytes : std::max<index_t>(load.other_bytes - host_allowance, 0);
  const index_t everything = fixed + rows * (loaded_bytes + norm + load.copy_bytes + label) + most * scratch;

  const index_t grouped = load.group_bytes;
  const index_t whole_budget = work.granted_bytes > 0
                                   ? work.granted_bytes
                                   : budget_for(on, everything + rows * grouped + load.sample_bytes);
  const index_t in_flight =
      2 * loaded_bytes + norm + load.copy_bytes + label + scratch;  // one batch loads ahead
  const index_t fewest = std::min(most, smallest_batch);
  const index_t needed = fixed + fewest * in_flight;
  // A sample is passed over most often, so it comes first.
  const index_t sample = std::clamp<index_t>(std::max((whole_budget - needed) / 2, whole_budget - everything),
                                             0, load.sample_bytes);
  const index_t budget = whole_budget - sample;
  if (everything <= budget && !load.single_pass) {
    whole.spare_per_row = (budget - everything) / rows;
    whole.sample_bytes = sample;
    return whole;
  }

  if (needed > budget && everything > budget)
    throw memory_error(
        formatted("{}: k = {} with {} columns needs at least {} bytes of memory, but {} can be used",
                  to_string(on.where()), load.callers_k > 0 ? load.callers_k : load.k, shape.columns,
                  std::min(needed, everything), budget));
  const index_t batch = std::clamp(
      std::min(preferred_batch(on, shape, load.k), (budget - fixed) / in_flight / 6), fewest, most);
  if (load.single_pass) {
    const index_t size = everything <= budget ? std::min(preferred_batch(on, shape, load.k), most) : batch;
    return {.batch_rows = size, .groups_a_batch = fixed + size * (in_flight + grouped) <= budget};
  }

  index_t spare = budget - fixed - batch * in_flight;
  const auto afford = [&](index_t each) {
    const index_t kept = each * rows <= spare ? rows : spare / each / batch * batch;
    spare -= kept * each;
    return kept;
  };
  const bool keeps_labels = label * rows <= spare && afford(label) == rows;
  const bool groups = grouped > 0 && batch * grouped <= spare;
  if (groups) spare -= batch * grouped;
  const index_t copy_rows = afford(load.copy_bytes);
  return {.batch_rows = batch,
          .keeps_labels = keeps_labels,
          .copy_rows = copy_rows,
          .loaded_rows = afford(loaded_bytes + norm),
          .sample_bytes = sample,
          .groups_a_batch = groups};
}

}  // namespace tessera
