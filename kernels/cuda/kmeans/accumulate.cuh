// The exact sums of the clusters, updated by the rows that change label.
#pragma once
#include "host/runtime/queue.hpp"
#include "kernels/common/kmeans/views.hpp"
#include "kernels/cuda/kmeans/load.cuh"
#include "kernels/cuda/kmeans/tuning.hpp"

namespace tessera::kernels::cuda {

struct moved_row {
  int row;
  label_t from;
};

/// Writes labels, and lists the rows whose label changes.
struct labeller {
  label_t* labels;
  moved_row* moves;  ///< null if no list is wanted
  int* move_count;

  /// The whole block calls this. A thread with nothing to write passes `no_label`.
  __device__ void relabel(int row, label_t nearest) const {
    const label_t from = nearest != no_label ? labels[row] : no_label;
    if (nearest != from) labels[row] = nearest;
    if (moves != nullptr) block_append(moves, move_count, nearest != from, moved_row{row, from});
  }
};

/// Updates the sums after a kernel has labelled the rows.
class sum_updater {
 public:
  explicit sum_updater(const queue& on) : on_(on) {}

  /// `label(labeller)` queues the kernels that label every row. `move_count` is zero, on the device.
  template <class Label>
  void label_and_update(const point_rows& rows, label_t* labels, const cluster_sums& sums, bool first_pass,
                        int* move_count, Label label) {
    if (sums.k > 0) on_.reserve<moved_row>(moves_, rows.count);
    if (sums.k == 0 || first_pass) {
      label(labeller{labels, nullptr, nullptr});
      if (sums.k > 0) add_all_rows(rows, labels, sums);
    } else {
      const labeller changes{labels, moves_.as<moved_row>(), move_count};
      label(changes);
      apply_moves(rows, changes, sums);
    }
  }

 private:
  /// Sorts the rows by label, and then sums each run of equal labels.
  void add_all_rows(const point_rows& rows, const label_t* labels, const cluster_sums& sums) const;
  /// Takes each listed row from its old cluster and gives it to its new one.
  void apply_moves(const point_rows& rows, const labeller& changes, const cluster_sums& sums) const;

  const queue& on_;
  buffer moves_;
};

/// A block adds to private copies in shared memory if the sums are small, and otherwise to the global sums.
/// With several copies, neighbouring lanes use different ones and do not collide.
class block_sums {
 public:
  block_sums(const cluster_sums& sums, int columns) : global_(sums), own_(sums) {
    own_.pitch = columns;
    for (copies_ = sums.k > 0 ? warp_lanes : 0; shared_bytes() > tuning::shared_sum_bytes;) copies_ /= 2;
    if (copies_ == 0) own_ = sums;
  }

  std::size_t shared_bytes() const { return copies_ * copy_cells() * sizeof(std::int64_t); }
  __device__ const cluster_sums& global() const { return global_; }

  /// The whole block calls this first.
  __device__ void open(std::int64_t* shared) {
    if (copies_ == 0) return;
    for (int cell = threadIdx.x; cell < copies_ * copy_cells(); cell += blockDim.x) shared[cell] = 0;
    own_.cells = shared + (threadIdx.x & (copies_ - 1)) * copy_cells();
    __syncthreads();
  }

  /// Takes a row from one cluster, unless that is `no_label`, and gives it to another.
  template <class T>
  __device__ void move_row(lane_team team, const point_rows& rows, int row, label_t from, label_t to) const {
    const auto transfer = [&](std::int64_t* cells, index_t cluster_cells, std::int64_t digit) {
      if (from != no_label) atomic_add(cells + from * cluster_cells, -digit);
      atomic_add(cells + to * cluster_cells, digit);
    };
    const double weight = rows.weight(row);
    const point<T> x(rows, row);
#pragma unroll 1
    for (int j = team.lane(); j < rows.columns; j += team.size) {
      const double value = x[j];
#pragma unroll 1
      for (int term = 0; term < (own_.square_grid.count > 0 ? 4 : 2); ++term) {  // two for each exact product
        const bool square = term >= 2;
        const double_double product = two_product(value, square ? value : weight);
        std::int64_t* limbs = (square ? own_.squares(0) : own_.coordinates(0)) + j;
        const limb_grid grid = square ? limb_grid(own_.square_grid) : limb_grid(own_.grid);
        grid.split(term % 2 == 0 ? product.high : product.low, [&](int limb, std::int64_t digit) {
          transfer(limbs + index_t{limb} * own_.pitch, own_.coordinate_cells(), digit);
        });
      }
    }
    if (team.lane() != 0) return;
    transfer(own_.totals(0), own_.total_cells(), 1);
    own_.weight_grid.split(weight, [&](int limb, std::int64_t digit) {
      transfer(own_.totals(0) + 1 + limb, own_.total_cells(), digit);
    });
  }

  /// The whole block calls this last.
  __device__ void close(const std::int64_t* shared) const {
    if (copies_ == 0) return;
    __syncthreads();
    const auto coordinates = static_cast<int>(own_.k * own_.coordinate_cells());
    for (int cell = threadIdx.x; cell < coordinates + own_.k * own_.total_cells(); cell += blockDim.x) {
      std::int64_t sum = 0;
      for (int copy = 0; copy < copies_; ++copy) sum += shared[copy * copy_cells() + cell];
      if (sum == 0) continue;
      atomic_add(cell < coordinates ? global_.cells + cell / own_.pitch * global_.pitch + cell % own_.pitch
                                    : global_.totals(0) + (cell - coordinates),
                 sum);
    }
  }

 private:
  /// The size is odd, so that the copies start in different banks.
  TESSERA_HOST_DEVICE index_t copy_cells() const { return own_.cell_count() | 1; }

  cluster_sums global_;
  cluster_sums own_;
  int copies_;
};

}  // namespace tessera::kernels::cuda
