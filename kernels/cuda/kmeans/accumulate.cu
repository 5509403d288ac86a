#include "kernels/cuda/kmeans/accumulate.cuh"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"
#include "kernels/cuda/kmeans/sort.cuh"

namespace tessera::kernels::cuda {
namespace {

__global__ void number_rows_kernel(int* numbers, int count, std::int64_t* moved) {
  lane_team{1}.for_items(count, [&](int row) { numbers[row] = row; });
  if (grid_thread() == 0) atomic_add(moved, count);
}

/// Reads consecutive entries, from a multiple of four on, with a load for every four.
class int4_reader {
 public:
  __device__ explicit int4_reader(const int* entries) : entries_(entries) {}

  __device__ int at(int entry) {
    held_ = entry % 4 == 0 ? *reinterpret_cast<const int4*>(entries_ + entry)
                           : int4{held_.y, held_.z, held_.w, 0};
    return held_.x;
  }

 private:
  const int* entries_;
  int4 held_ = {};
};

struct sorted_rows {
  const label_t* labels;
  const int* rows;
};

/// Adds `term(row)` over sorted entries `begin` to `end`. Limbs stay in registers until the label changes.
/// A label's limbs start at `limbs_of(label)` and lie `stride` apart.
template <class Term, class Limbs>
__device__ void add_run(sorted_rows sorted, int begin, int end, limb_grid grid, index_t stride, Term term,
                        Limbs limbs_of) {
  static_assert(tuning::run_length % 4 == 0);
  constexpr int window = 4;  // more limbs than this are rare, and take another walk
  for (int lowest = 0; lowest < grid.count; lowest += window) {
    std::int64_t sums[window] = {};
    const auto add = [&](double rest) {
      for (int limb = grid.count - 1; limb >= lowest + window; --limb) grid.take_digit(rest, limb);
#pragma unroll
      for (int i = window - 1; i >= 0; --i)
        if (lowest + i < grid.count) sums[i] += grid.take_digit(rest, lowest + i);
    };
    label_t label = no_label;
    const auto change_label = [&](label_t next) {
#pragma unroll
      for (int i = 0; i < window; ++i) {
        if (sums[i] != 0) atomic_add(limbs_of(label) + (lowest + i) * stride, sums[i]);
        sums[i] = 0;
      }
      label = next;
    };
    int4_reader rows(sorted.rows);
    int4_reader labels(sorted.labels);
    double_double next = term(rows.at(begin));
#pragma unroll 1
    for (int entry = begin; entry < end; ++entry) {
      const double_double value = next;
      if (entry + 1 < end) next = term(rows.at(entry + 1));
      if (const label_t own = labels.at(entry); own != label) change_label(own);
      add(value.high);
      if (value.low != 0) add(value.low);
    }
    change_label(no_label);
  }
}

// A thread owns one column of one run, so neighbouring threads read neighbouring elements.
template <class T>
__global__ void add_coordinates_kernel(point_rows rows, sorted_rows sorted, cluster_sums sums, bool squares) {
  const limb_grid grid = squares ? limb_grid(sums.square_grid) : limb_grid(sums.grid);
  const index_t items = index_t{ceil_div(rows.count, tuning::run_length)} * rows.columns;
  for (index_t item = grid_thread(); item < items; item += grid_threads()) {
    const auto begin = static_cast<int>(item / rows.columns) * tuning::run_length;
    const auto column = static_cast<int>(item % rows.columns);
    add_run(
        sorted, begin, min(begin + tuning::run_length, rows.count), grid, sums.pitch,
        [&](int row) {
          const double value = point<T>(rows, row)[column];
          return two_product(value, squares ? value : rows.weight(row));
        },
        [&](label_t label) { return (squares ? sums.squares(label) : sums.coordinates(label)) + column; });
  }
}

__global__ void add_totals_kernel(point_rows rows, sorted_rows sorted, cluster_sums sums) {
  lane_team{1}.for_items(ceil_div(rows.count, tuning::run_length), [&](int run) {
    const int begin = run * tuning::run_length;
    const int end = min(begin + tuning::run_length, rows.count);
    add_run(
        sorted, begin, end, limb_grid{.count = 1}, 1, [](int) { return double_double{1}; },
        [&](label_t label) { return sums.totals(label); });
    add_run(
        sorted, begin, end, sums.weight_grid, 1, [&](int row) { return double_double{rows.weight(row)}; },
        [&](label_t label) { return sums.totals(label) + 1; });
  });
}

template <class T>
__global__ void apply_moves_kernel(point_rows rows, lane_team team, labeller changes, block_sums sums) {
  extern __shared__ std::int64_t shared[];
  const int count = *changes.move_count;
  if (index_t{blockIdx.x} * blockDim.x >= index_t{count} * team.size) return;
  if (grid_thread() == 0) atomic_add(sums.global().moved(), count);

  sums.open(shared);
  team.for_items(count, [&](int item) {
    const auto [row, from] = changes.moves[item];
    sums.move_row<T>(team, rows, row, from, changes.labels[row]);
  });
  sums.close(shared);
}

}  // namespace

void sum_updater::add_all_rows(const point_rows& rows, const label_t* labels,
                               const cluster_sums& sums) const {
  const buffer numbers = on_.allocate<int>(rows.count);
  launch(on_, striding(rows.count), number_rows_kernel, numbers.as<int>(), rows.count, sums.moved());
  const keyed_values by_label =
      sort_by_key(on_, reinterpret_cast<const unsigned*>(labels), numbers.as<int>(), rows.count, sums.k);

  const sorted_rows sorted{by_label.keys.as<label_t>(), by_label.values.as<int>()};
  const index_t runs = ceil_div(rows.count, tuning::run_length);
  visit_point_type(rows.type, [&]<class T>(T) {
    for (const bool squares : {false, true})
      if (!squares || sums.square_grid.count > 0)
        launch(on_, striding(runs * rows.columns), add_coordinates_kernel<T>, rows, sorted, sums, squares);
  });
  launch(on_, striding(runs), add_totals_kernel, rows, sorted, sums);
}

void sum_updater::apply_moves(const point_rows& rows, const labeller& changes,
                              const cluster_sums& sums) const {
  const lane_team team{lanes_for(rows.columns)};
  const block_sums target(sums, rows.columns);
  // The number of moves stays on the device, so the grid is sized for one row in sixteen.
  const launch_shape shape = striding(index_t{ceil_div(rows.count, 16)} * team.size, target.shared_bytes());
  visit_point_type(
      rows.type, [&]<class T>(T) { launch(on_, shape, apply_moves_kernel<T>, rows, team, changes, target); });
}

}  // namespace tessera::kernels::cuda
