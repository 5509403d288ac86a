#include "kernels/cpu/kmeans/row_order.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "kernels/common/kmeans/label_sort.hpp"

namespace tessera::kernels::cpu {
namespace {

/// Bisects the clusters recursively between two that lie far apart. Where the splits stay very uneven, the
/// depth runs out and the rest keeps its order.
void arrange(std::span<int> clusters, const rounded_centers& centers, std::vector<std::int64_t>& to_end,
             int depth) {
  if (clusters.size() <= 2 || depth == 0) return;
  const auto farthest_from = [&](int origin) {
    for (const int cluster : clusters)
      to_end[cluster] = squared_distance(centers[origin], centers[cluster], centers.pairs);
    return *std::ranges::max_element(clusters, {}, [&](int cluster) { return to_end[cluster]; });
  };
  const int other_end = farthest_from(farthest_from(clusters.front()));
  const auto other_side = std::ranges::partition(clusters, [&](int cluster) {
    return to_end[cluster] <= squared_distance(centers[other_end], centers[cluster], centers.pairs);
  });
  if (other_side.empty()) return;
  arrange(clusters.first(clusters.size() - other_side.size()), centers, to_end, depth - 1);
  arrange(other_side, centers, to_end, depth - 1);
}

}  // namespace

buffer order_by_cluster(const queue& on, const label_t* labels, int rows, const rounded_centers& centers) {
  std::vector<int> clusters(centers.k);
  std::ranges::iota(clusters, 0);
  std::vector<std::int64_t> to_end(centers.k);
  arrange(clusters, centers, to_end, 2 * static_cast<int>(std::bit_width<unsigned>(centers.k)));
  return sort_by_label(on.threads(), {labels, labels + rows}, clusters).order;
}

}  // namespace tessera::kernels::cpu
