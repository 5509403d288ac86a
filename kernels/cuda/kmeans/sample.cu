// Draws rows by priority, and copies chosen rows out as points.
#include "kernels/backend.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/load.cuh"

namespace tessera::kernels::cuda {
namespace {

template <class T>
__global__ void gather_kernel(point_rows rows, lane_team team, const index_t* wanted, int begin, int end,
                              point_panels out) {
  team.for_items(end - begin, [&](int item) {
    const point<T> x(rows, static_cast<int>(wanted[begin + item] - rows.first));
    for (int j = team.lane(); j < rows.columns; j += team.size) out(begin + item, j) = x[j];
  });
}

template <class Word>
__global__ void copy_rows_kernel(row_moves moves, lane_team team) {
  team.for_items(moves.count, [&](int i) {
    const auto* from = reinterpret_cast<const Word*>(moves.source(i));
    auto* to = reinterpret_cast<Word*>(moves.target(i));
    for (int j = team.lane(); j < moves.width / int{sizeof(Word)}; j += team.size) to[j] = from[j];
  });
}

template <class Word>
void copy_words(const queue& on, const row_moves& moves) {
  const lane_team team{lanes_for(moves.width / int{sizeof(Word)})};
  launch(on, striding(index_t{moves.count} * team.size), copy_rows_kernel<Word>, moves, team);
}

__global__ void count_priorities_kernel(point_rows rows, const double* distances, random_stream random,
                                        std::int64_t* bins) {
  __shared__ int block_bins[priority_bins];
  for (int bin = threadIdx.x; bin < priority_bins; bin += blockDim.x) block_bins[bin] = 0;
  __syncthreads();
  lane_team{1}.for_items(rows.count, [&](int row) {
    const double priority = priority_of(rows, distances, random, row);
    if (priority > 0) atomicAdd(block_bins + bin_of(priority), 1);
  });
  __syncthreads();
  for (int bin = threadIdx.x; bin < priority_bins; bin += blockDim.x)
    if (block_bins[bin] != 0) atomic_add(bins + bin, block_bins[bin]);
}

__global__ void collect_sample_kernel(point_rows rows, const double* distances, sample_rule rule,
                                      sampled_row* out, index_t capacity, std::int64_t* count) {
  lane_team{1}.for_items(rows.count, [&](int row) {
    rule.offer(rows, distances, row, [&](const sampled_row& taken) {
      if (const index_t slot = atomic_add(count, 1); slot < capacity) out[slot] = taken;
    });
  });
}

}  // namespace

void gather(const queue& on, const point_rows& rows, const index_t* wanted, int begin, int end,
            point_panels out) {
  const lane_team team{lanes_for(rows.columns)};
  visit_point_type(rows.type, [&]<class T>(T) {
    launch(on, striding(index_t{end - begin} * team.size), gather_kernel<T>, rows, team, wanted, begin, end,
           out);
  });
}

void copy_rows(const queue& on, const row_moves& moves) {
  const std::uintptr_t offsets = reinterpret_cast<std::uintptr_t>(moves.from) |
                                 reinterpret_cast<std::uintptr_t>(moves.to) | moves.from_pitch | moves.width;
  (offsets % 16 == 0  ? copy_words<uint4>
   : offsets % 4 == 0 ? copy_words<unsigned>
                      : copy_words<unsigned char>)(on, moves);
}

void count_priorities(const queue& on, const point_rows& rows, const double* distances, random_stream random,
                      std::int64_t* bins) {
  // A thread gets enough rows to outweigh clearing and reading the block's bins.
  launch(on, striding(ceil_div(rows.count, 32)), count_priorities_kernel, rows, distances, random, bins);
}

void collect_sample(const queue& on, const point_rows& rows, const double* distances, const sample_rule& rule,
                    sampled_row* out, index_t capacity, std::int64_t* count) {
  launch(on, striding(rows.count), collect_sample_kernel, rows, distances, rule, out, capacity, count);
}

}  // namespace tessera::kernels::cuda
