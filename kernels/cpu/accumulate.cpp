// The exact sums of the clusters, updated by the rows that change label.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/accumulate.cpp"
#include <hwy/foreach_target.h>

#include <mutex>
#include <utility>
#include <vector>

#include "kernels/cpu/accumulate.hpp"
#include "kernels/cpu/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class Take>
HWY_INLINE void for_each_digit(f64_vector values, limb_grid grid, Take take) {
  for (int limb = grid.count - 1; limb >= 0; --limb)
    take(limb, take_digits(values, hn::Set(f64, grid.rounder(limb))));
}

HWY_INLINE void add_to(std::int64_t* cells, i64_vector digits) {
  hn::Store(hn::Load(i64, cells) + digits, i64, cells);
}

class sum_updater final : public labeller {
 public:
  /// `locks` has one lock a cluster, or is null if no other thread adds to `sums`.
  sum_updater(const point_rows& rows, label_t* labels, const cluster_sums& sums, std::mutex* locks)
      : rows_(rows), labels_(labels), sums_(sums), locks_(locks), block_(rows) {}

  void relabel(int first, int count, const label_t* nearest) override {
    for (int i = 0; i < count; i += i32_lanes) {
      if (i + i32_lanes > count) {
        for (int last = i; last < count; ++last) offer(first + last, nearest[last]);
        break;
      }
      const i32_vector next = hn::LoadU(i32, nearest + i);
      const auto changed =
          hn::And(next != hn::LoadU(i32, labels_ + first + i), next != hn::Set(i32, no_label));
      for_each_bit(lane_bits(changed), [&](int lane) HWY_ATTR { move(first + i + lane, nearest[i + lane]); });
    }
  }

  void relabel(const int* rows, int count, const label_t* nearest) override {
    for (int i = 0; i < count; ++i) offer(rows[i], nearest[i]);
  }

  void count_rechecked(int rows) override { rechecked_ += rows; }

  void finish() {
    apply_moves();
    std::atomic_ref(*sums_.moved()) += moved_;
    std::atomic_ref(*sums_.rechecked()) += rechecked_;
  }

 private:
  /// Moves wait until their rows have had time to arrive from memory.
  static constexpr int most_waiting = 64;

  HWY_INLINE void offer(int row, label_t nearest) {
    if (nearest != labels_[row] && nearest != no_label) move(row, nearest);
  }

  HWY_INLINE void move(int row, label_t to) {
    ++moved_;
    const label_t from = std::exchange(labels_[row], to);
    if (sums_.k == 0) return;
    if (from != no_label) block_.prefetch(row);
    waiting_rows_[waiting_] = row;
    waiting_from_[waiting_] = from;
    if (++waiting_ == most_waiting) apply_moves();
  }

  HWY_NOINLINE HWY_FLATTEN void apply_moves() {
    if (waiting_ == 0) return;
    const cluster_sums sums = sums_;  // which no store can then change
    const bool plain = locks_ == nullptr && sums.weight_grid.count == 0 && sums.square_grid.count == 0;
    const auto for_each_move = [&](auto apply) HWY_ATTR {
      block_.for_each({.list = waiting_rows_}, std::exchange(waiting_, 0),
                      [&](int i, const double* point) HWY_ATTR {
                        apply(waiting_rows_[i], point, waiting_from_[i], labels_[waiting_rows_[i]]);
                      });
    };
    if (!plain)
      return for_each_move([&](int row, const double* point, label_t from, label_t to) HWY_ATTR {
        if (from != no_label) add_in_full(sums, from, point, -rows_.weight(row), -1);
        add_in_full(sums, to, point, rows_.weight(row), 1);
      });

    with_limb_count(sums.grid.count, [&](int limbs) HWY_ATTR {
      const cluster_sums known{sums.cells, sums.k, sums.pitch, {sums.grid.low, sums.grid.width, limbs}};
      for_each_move([&](int, const double* point, label_t from, label_t to) HWY_ATTR {
        ++*known.totals(to);
        if (from != no_label) --*known.totals(from);
        for (int j = 0; j < known.pitch; j += f64_lanes)
          for_each_digit(hn::Load(f64, point + j), known.grid, [&](index_t limb, i64_vector digits) HWY_ATTR {
            add_to(known.coordinates(to) + limb * known.pitch + j, digits);
            if (from != no_label) add_to(known.coordinates(from) + limb * known.pitch + j, hn::Neg(digits));
          });
      });
    });
  }

  /// With a weight, squares or a lock.
  HWY_INLINE void add_in_full(const cluster_sums& sums, label_t cluster, const double* point, double weight,
                              int rows) {
    const auto lock = locks_ != nullptr ? std::unique_lock(locks_[cluster]) : std::unique_lock<std::mutex>();
    std::int64_t* totals = sums.totals(cluster);
    totals[0] += rows;
    sums.weight_grid.split(weight, [&](int limb, std::int64_t digit) { totals[1 + limb] += digit; });

    const f64_vector factor = hn::Set(f64, weight);
    add_products(sums.coordinates(cluster), sums.grid, point, sums.weight_grid.count > 0,
                 [&](f64_vector) HWY_ATTR { return factor; });
    if (sums.square_grid.count > 0)
      add_products(sums.squares(cluster), sums.square_grid, point, true,
                   [&](f64_vector values) HWY_ATTR { return values * hn::Set(f64, rows); });
  }

  /// Adds each value times `factor(value)`. `may_round` says that a product can need a second term.
  template <class Factor>
  HWY_INLINE void add_products(std::int64_t* limbs, limb_grid grid, const double* point, bool may_round,
                               Factor factor) {
    const int pitch = sums_.pitch;
    with_limb_count(grid.count, [&](int count) HWY_ATTR {
      for (int j = 0; j < pitch; j += f64_lanes) {
        const auto add = [&](index_t limb, i64_vector digits)
                             HWY_ATTR { add_to(limbs + limb * pitch + j, digits); };
        const f64_vector values = hn::Load(f64, point + j);
        const f64_vector product = values * factor(values);
        for_each_digit(product, {grid.low, grid.width, count}, add);
        if (may_round)
          for_each_digit(fused(values, factor(values), hn::Neg(product)), {grid.low, grid.width, count}, add);
      }
    });
  }

  point_rows rows_;
  label_t* labels_;
  cluster_sums sums_;
  std::mutex* locks_;
  point_block block_;
  int waiting_ = 0;
  int waiting_rows_[most_waiting];
  label_t waiting_from_[most_waiting];
  index_t moved_ = 0;
  index_t rechecked_ = 0;
};

void run_updater(const point_rows& rows, label_t* labels, const cluster_sums& sums, std::mutex* locks,
                 const std::function<void(labeller&)>& worker) {
  sum_updater updater(rows, labels, sums, locks);
  worker(updater);
  updater.finish();
}

}  // namespace
}  // namespace tessera::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::kernels::cpu {

HWY_EXPORT(run_updater);

void run_pass(const queue& on, const point_rows& rows, label_t* labels, const cluster_sums& sums,
              index_t count, index_t chunk_size, const std::function<void(work_share&, labeller&)>& worker) {
  const bool alone = on.threads() == 1 || count <= chunk_size;
  const bool copies =
      !alone && sums.cell_count() * index_t{sizeof(std::int64_t)} <= tuning::private_sum_bytes;
  std::vector<std::mutex> locks(alone ? 0 : copies ? 1 : sums.k);

  run_workers(on.threads(), count, chunk_size, [&](work_share& work) {
    const auto run = [&](labeller& labeller) { worker(work, labeller); };
    if (!copies)
      return HWY_DYNAMIC_DISPATCH(run_updater)(rows, labels, sums, alone ? nullptr : locks.data(), run);

    const buffer cells = on.zeros<std::int64_t>(sums.cell_count());
    cluster_sums own = sums;
    own.cells = cells.as<std::int64_t>();
    HWY_DYNAMIC_DISPATCH(run_updater)(rows, labels, own, nullptr, run);
    const std::scoped_lock lock(locks.front());
    std::transform(own.cells, own.cells + own.cell_count(), sums.cells, sums.cells, std::plus());
  });
}

}  // namespace tessera::kernels::cpu
#endif
