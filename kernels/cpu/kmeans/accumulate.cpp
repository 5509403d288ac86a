// The exact sums of the clusters, updated by the rows that change label.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kmeans/accumulate.cpp"
#include <hwy/foreach_target.h>

#include <mutex>
#include <utility>
#include <vector>

#include "kernels/cpu/kmeans/accumulate.hpp"
#include "kernels/cpu/kmeans/load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::kernels::cpu::HWY_NAMESPACE {
namespace {

/// The cells of the cluster that a row leaves, which may be null, and of the one that it joins.
struct cell_transfer {
  std::int64_t* from;
  std::int64_t* to;

  HWY_INLINE void move(index_t cell, std::int64_t digit) const {
    to[cell] += digit;
    if (from != nullptr) from[cell] -= digit;
  }

  HWY_INLINE void move(index_t cell, i64_vector digits) const {
    hn::Store(hn::Load(i64, to + cell) + digits, i64, to + cell);
    if (from != nullptr) hn::Store(hn::Load(i64, from + cell) - digits, i64, from + cell);
  }

  HWY_INLINE void move_digits(f64_vector values, limb_grid grid, index_t column, index_t pitch) const {
    for (int limb = grid.count - 1; limb >= 0; --limb)
      move(limb * pitch + column, take_digits(values, hn::Set(f64, grid.rounder(limb))));
  }

  /// The product is added exactly, as a double-double.
  HWY_INLINE void move_product(f64_vector a, f64_vector b, limb_grid grid, index_t column,
                               index_t pitch) const {
    move_digits(a * b, grid, column, pitch);
    move_digits(fused(a, b, hn::Neg(a * b)), grid, column, pitch);
  }
};

/// Takes a point from one cluster, unless that is `no_label`, and gives it to another.
HWY_INLINE void move_point(const cluster_sums& sums, const double* point, double weight, label_t from,
                           label_t to) {
  const bool leaves = from != no_label;
  const cell_transfer totals{leaves ? sums.totals(from) : nullptr, sums.totals(to)};
  const cell_transfer coordinates{leaves ? sums.coordinates(from) : nullptr, sums.coordinates(to)};
  const index_t pitch = sums.pitch;
  totals.move(0, 1);
  if (sums.weight_grid.count == 0) {
    for (index_t j = 0; j < pitch; j += f64_lanes)
      coordinates.move_digits(hn::Load(f64, point + j), sums.grid, j, pitch);
  } else {
    double rest = weight;
    for (int limb = sums.weight_grid.count - 1; limb >= 0; --limb)
      totals.move(1 + limb, sums.weight_grid.take_digit(rest, limb));
    for (index_t j = 0; j < pitch; j += f64_lanes)
      coordinates.move_product(hn::Load(f64, point + j), hn::Set(f64, weight), sums.grid, j, pitch);
  }
  for (index_t j = 0; sums.square_grid.count > 0 && j < pitch; j += f64_lanes)
    coordinates.move_product(hn::Load(f64, point + j), hn::Load(f64, point + j), sums.square_grid,
                             sums.grid.count * pitch + j, pitch);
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

  void apply_moves() {
    if (sums_.grid.count == 1) return apply_moves_with<1>();
    if (sums_.grid.count == 2) return apply_moves_with<2>();
    apply_moves_with<0>();
  }

  /// Unless `Limbs` is 0, it is the count of limbs, and the loops over them unroll.
  template <int Limbs>
  HWY_NOINLINE HWY_FLATTEN void apply_moves_with() {
    cluster_sums sums = sums_;  // a local copy cannot alias the stores
    if (Limbs > 0) sums.grid.count = Limbs;
    block_.for_each({.list = waiting_rows_}, std::exchange(waiting_, 0),
                    [&](int i, const double* point) HWY_ATTR {
                      const label_t from = waiting_from_[i];
                      const label_t to = labels_[waiting_rows_[i]];
                      std::unique_lock<std::mutex> lower;
                      std::unique_lock<std::mutex> higher;
                      if (locks_ != nullptr) {
                        if (from != no_label) lower = std::unique_lock(locks_[std::min(from, to)]);
                        higher = std::unique_lock(locks_[std::max(from, to)]);
                      }
                      move_point(sums, point, rows_.weight(waiting_rows_[i]), from, to);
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
