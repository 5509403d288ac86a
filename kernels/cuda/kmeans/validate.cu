// Validates the rows, and finds their range of bits and their norms under cosine.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"

namespace tessera::kernels::cuda {
namespace {

template <class T>
__global__ void norms_kernel(point_rows rows, double* norms) {
  const distance_team team;
  team.for_items(rows.count, [&](int row) {
    const point<T> x(rows, row);
    const double squared = sum_of_squares(team, rows.columns, [&](int j) { return x[j]; });
    if (team.lane() == 0) norms[row] = usable_norm(squared);
  });
}

constexpr int columns_per_lane = 8;

template <class T>
__global__ void validate_kernel(point_rows rows, lane_team team, value_limits limits, value_stats* found) {
  value_stats own;
  team.for_items(rows.count, [&](int row) {
    const point<T> x(rows, row);
    for (int first = team.lane() * columns_per_lane; first < rows.columns;
         first += team.size * columns_per_lane) {
      double values[columns_per_lane];
      x.load(first, values);
#pragma unroll
      for (const double value : values) {
        own.add(value);
        if (!limits.admit(value)) own.merge({.first_bad_row = rows.first + row});
      }
    }
  });

  const value_stats all{warp().min(own.first_bad_row), warp().min(own.smallest), warp().max(own.largest),
                        warp().reduce(own.used_bits, [](auto a, auto b) { return a | b; })};
  if (lane_id() != 0) return;
  atomic_min(&found->first_bad_row, all.first_bad_row);
  atomic_min(&found->smallest, all.smallest);
  atomic_max(&found->largest, all.largest);
  atomic_or(&found->used_bits, all.used_bits);
}

}  // namespace

void compute_norms(const queue& on, const point_rows& rows, double* norms) {
  visit_point_type(rows.type, [&]<class T>(T) {
    launch(on, striding(index_t{rows.count} * partial_sums), norms_kernel<T>, rows, norms);
  });
}

void validate(const queue& on, const point_rows& rows, value_limits limits, value_stats* found) {
  const lane_team team{lanes_for(ceil_div(rows.columns, columns_per_lane))};
  visit_point_type(rows.type, [&]<class T>(T) {
    launch(on, striding(index_t{rows.count} * team.size), validate_kernel<T>, rows, team, limits, found);
  });
}

}  // namespace tessera::kernels::cuda
