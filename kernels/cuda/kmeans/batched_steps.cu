// Each kernel gets a table with the arguments of every job, and a job's blocks are consecutive in the grid.

#include "kernels/cuda/kmeans/accumulate.cuh"
#include "kernels/cuda/kmeans/batched_steps.hpp"
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/panel_distances.cuh"

namespace tessera::kernels::cuda {
namespace {

constexpr int block_warps = tuning::block_threads / warp_lanes;

/// A panel of such rows fits the 64 KiB of shared memory that every GPU has.
constexpr int most_batched_columns = 192;
/// Up to this many products, direct float64 distances should take no longer than a screen's launches.
constexpr double most_batched_products = 0x1p28;
/// A block of the labelling kernel takes this many rows, to repay clearing and adding its sums.
constexpr int batched_block_rows = 512;

// The labelling kernel has this many blocks on a multiprocessor. Two would spill except on Hopper.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 900
constexpr int batched_blocks = 1;
#else
constexpr int batched_blocks = 2;
#endif

struct move_call {
  center_range owned;
  center_state centers;
  double* gains;
};

__global__ void move_batched_kernel(const move_call* table, int blocks_each) {
  const move_call call = table[blockIdx.x / blocks_each];
  const distance_team team;
  const auto item = static_cast<int>((blockIdx.x % blocks_each * blockDim.x + threadIdx.x) / partial_sums);
  if (item >= call.owned.count) return;
  const int cluster = call.owned.first + item;
  const double gain = move_center(team, call.owned, call.centers, cluster);
  if (team.lane() == 0) call.gains[cluster] = gain;
}

void move_batched(const queue& on, std::span<void* const> calls) {
  const std::vector<move_call> table = table_of<move_call>(calls);
  index_t most = 0;
  for (const move_call& call : table) most = std::max<index_t>(most, call.owned.count);
  const auto blocks_each = static_cast<int>(ceil_div(most * partial_sums, tuning::block_threads));
  launch(on, {std::ssize(table) * blocks_each}, move_batched_kernel, on.upload(table).as<move_call>(),
         blocks_each);
}

struct assign_call {
  point_rows rows;
  center_table centers;
  label_t* labels;
  block_sums sums;
  lane_team team;  ///< moves one row
};

/// Each warp offers the nearest of its part of the centers, for each row of a panel.
struct panel_offers {
  double distances[block_warps][warp_lanes];
  label_t centers[block_warps][warp_lanes];

  __device__ label_t nearest(int row) const {
    int best = 0;
    for (int part = 1; part < block_warps; ++part)
      if (distances[part][row] < distances[best][row]) best = part;
    return centers[best][row];
  }
};

/// Finds the nearest centers of the rows from `begin` to `end`. Each warp meets the 32 rows in `panel` with
/// its part of the centers.
__device__ void find_nearest(const point_rows& rows, int begin, int end, const center_table& centers,
                             point_panels panel, label_t* nearest) {
  __shared__ panel_offers offers;
  const auto part = static_cast<int>(threadIdx.x / warp_lanes);
  const int part_size = round_up(ceil_div(centers.k, block_warps), 4);
  for (int first = begin; first < end; first += warp_lanes) {
    visit_point(rows, min(first + lane_id(), end - 1), [&](const auto& x) {
      for (int j = part; j < rows.columns; j += block_warps) panel(lane_id(), j) = x[j];
    });
    __syncthreads();  // the panel is complete, and the last offers are read

    double best = HUGE_VAL;
    label_t offer = 0;
    for_each_distance(panel, lane_id(), centers, part * part_size, min((part + 1) * part_size, centers.k),
                      [&](int center, double distance) {
                        if (distance < best) best = distance, offer = center;
                      });
    offers.distances[part][lane_id()] = best;
    offers.centers[part][lane_id()] = offer;
    __syncthreads();  // the offers are complete, and the panel is free
    if (part == 0) nearest[first - begin + lane_id()] = offers.nearest(lane_id());
  }
  __syncthreads();
}

// A block labels a range of one job's rows by the reference distance, and updates the job's sums.
//
//   shared   first a panel of 32 rows, then the block's sums
//            nearest[pooled_block_rows]
__global__ void __launch_bounds__(tuning::block_threads, batched_blocks)
    assign_batched_kernel(const assign_call* table, int blocks_each) {
  extern __shared__ std::int64_t shared[];
  __shared__ label_t nearest[batched_block_rows];
  const assign_call& call = table[blockIdx.x / blocks_each];
  const point_rows rows = call.rows;
  const auto begin = static_cast<int>(blockIdx.x % blocks_each) * batched_block_rows;
  const int end = min(begin + batched_block_rows, rows.count);
  if (begin >= end) return;
  find_nearest(rows, begin, end, center_table(call.centers),
               {reinterpret_cast<double*>(shared), rows.columns}, nearest);

  block_sums sums = call.sums;
  const lane_team team = call.team;
  sums.open(shared);
  int moved = 0;
  for (int row = begin + static_cast<int>(threadIdx.x) / team.size; row < end;
       row += tuning::block_threads / team.size) {
    const label_t from = call.labels[row];
    const label_t to = nearest[row - begin];
    __syncwarp(team.mask());  // the whole team has the old label
    if (to == from) continue;
    if (team.lane() == 0) call.labels[row] = to, ++moved;
    if (sums.global().k > 0)
      visit_point(rows, row, [&]<class T>(const point<T>&) { sums.move_row<T>(team, rows, row, from, to); });
  }
  if (moved != 0) atomic_add(sums.global().moved(), moved);
  sums.close(shared);
}

void assign_batched(const queue& on, std::span<void* const> calls) {
  const std::vector<assign_call> table = table_of<assign_call>(calls);
  int blocks_each = 0;
  std::size_t shared_bytes = 0;
  for (const assign_call& call : table) {
    blocks_each = std::max(blocks_each, ceil_div(call.rows.count, batched_block_rows));
    shared_bytes = std::max(
        {shared_bytes, sizeof(double) * point_panels::height * call.rows.columns, call.sums.shared_bytes()});
  }
  launch(on, {std::ssize(table) * blocks_each, tuning::block_threads, shared_bytes}, assign_batched_kernel,
         on.upload(table).as<assign_call>(), blocks_each);
}

class batched_assigner final : public assigner {
 public:
  void assign(const point_rows& rows, const rounded_batch&, const center_table& centers, label_t* labels,
              const cluster_sums& sums, bool) override {
    assign_call call{rows, centers, labels, {sums, rows.columns}, {lanes_for(rows.columns)}};
    batched_launch::current()->join(assign_batched, &call);
  }
};

bool is_batched(const assign_plan& plan) {
  return plan.formula == formula::squares && plan.columns <= most_batched_columns &&
         static_cast<double>(plan.rows) * plan.k * pitch_of(plan.columns) <= most_batched_products;
}

backend make_batched_steps() {
  backend batched = steps;
  batched.prefers_direct = [](const assign_plan& plan) { return is_batched(plan) || prefers_direct(plan); };
  batched.make_direct = [](const queue& on, const assign_plan& plan) -> std::unique_ptr<assigner> {
    if (is_batched(plan)) return std::make_unique<batched_assigner>();
    return make_direct(on, plan);
  };
  batched.move_centers = [](const queue&, const center_range& owned, const center_state& centers,
                            double* gains) {
    move_call call{owned, centers, gains};
    batched_launch::current()->join(move_batched, &call);
  };
  return batched;
}

}  // namespace

const backend& batched_steps() {
  static const backend batched = make_batched_steps();
  return batched;
}

}  // namespace tessera::kernels::cuda
