// Sorts all centers along their principal direction, then each half along its own, and so on. The halves are
// powers of two, so every tile is a node of that tree.
#include "kernels/cuda/kmeans/launch.cuh"
#include "kernels/cuda/kmeans/order.cuh"
#include "kernels/cuda/kmeans/sort.cuh"
#include "kernels/cuda/kmeans/warp.cuh"

namespace tessera::kernels::cuda {
namespace {

/// A key is the number of a node, and then a position along its direction.
constexpr int positions = 1 << 16;
static_assert(most_ordered_centers / warp_lanes <= (index_t{1} << 32) / positions);

constexpr int power_steps = 4;

// A warp keys 32 places, which lie in one node of `span` places. Each of a node's warps finds the same
// direction, by the power method on a sample with a center for each lane.
__global__ void key_centers_kernel(rounded_vectors centers, permutation order, int k, int span,
                                   unsigned* keys, int* values) {
  const auto place = static_cast<int>(grid_thread());
  const int first = place / span * span;
  const int own = order[min(place, k - 1)];
  const int sampled = order[first + min(span, k - first) * lane_id() / warp_lanes];

  float weight = lane_id() < warp_lanes / 2 ? -1 : 1;
  float position = 0;
  for (int step = 0; step < power_steps; ++step) {
    float along = 0;
    position = 0;
    for (int chunk = 0; chunk < centers.slabs * slab::chunks; ++chunk) {
      const eight_floats of_sample = centers.widened(sampled, chunk);
      const eight_floats of_own = centers.widened(own, chunk);
#pragma unroll
      for (int j = 0; j < 8; ++j) {
        const float direction = warp().sum(weight * of_sample.values[j]);
        along = fmaf(direction, of_sample.values[j], along);
        position = fmaf(direction, of_own.values[j], position);
      }
    }
    const float mean = warp().sum(along) / warp_lanes;
    const float extent = warp().max(fabsf(along - mean)) + 1;
    weight = (along - mean) / extent;
    position = (position - mean) / extent;
  }
  if (place >= k) return;
  const float scaled = fminf(fmaxf((position / 8 + 0.5F) * positions, 0), positions - 1);
  keys[place] = static_cast<unsigned>(place / span) * positions + static_cast<unsigned>(scaled);
  values[place] = own;
}

__global__ void place_centers_kernel(permutation order, int k, int* centers, int* places) {
  const auto place = static_cast<int>(grid_thread());
  centers[place] = place < k ? order[place] : 0;
  if (place < k) places[order[place]] = place;
}

__global__ void key_rows_kernel(const label_t* labels, int rows, const int* places, unsigned* keys,
                                int* values) {
  lane_team{1}.for_items(rows, [&](int row) {
    keys[row] = places[labels[row]];
    values[row] = row;
  });
}

buffer values_by_key(const queue& on, const keyed_values& items, int count, index_t limit) {
  return sort_by_key(on, items.keys.as<unsigned>(), items.values.as<int>(), count, limit).values;
}

}  // namespace

cluster_order order_by_cluster(const queue& on, const label_t* labels, int rows,
                               const rounded_vectors& centers, int k) {
  const keyed_values keyed(on, std::max(k, rows));
  buffer sorted;
  for (auto span = static_cast<int>(std::bit_ceil<unsigned>(k)); span >= warp_lanes; span /= 2) {
    launch(on, {ceil_div(k, warp_lanes), warp_lanes}, key_centers_kernel, centers,
           permutation{sorted.as<int>()}, k, span, keyed.keys.as<unsigned>(), keyed.values.as<int>());
    sorted = values_by_key(on, keyed, k, index_t{ceil_div(k, span)} * positions);
  }

  cluster_order order{on.allocate<int>(centers.count), on.allocate<int>(k)};
  launch(on, {centers.tiles(), tile_rows}, place_centers_kernel, permutation{sorted.as<int>()}, k,
         order.centers.as<int>(), order.places.as<int>());
  launch(on, striding(rows), key_rows_kernel, labels, rows, order.places.as<const int>(),
         keyed.keys.as<unsigned>(), keyed.values.as<int>());
  order.rows = values_by_key(on, keyed, rows, k);
  return order;
}

}  // namespace tessera::kernels::cuda
