#include "kernels/cpu/row_order.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "host/runtime/workers.hpp"

namespace tessera::kernels::cpu {
namespace {

/// Splits the clusters between two that lie far apart, and then each side. Where the sides are very uneven
/// for too long, the rest keeps its order.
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

// A counting sort, with a stretch of rows and a table of counts for each thread.
sorted_rows sort_by_label(int threads, std::span<const label_t> labels, std::span<const int> sequence) {
  const index_t stretch = ceil_div<index_t>(std::ssize(labels), threads);
  constexpr int cache_line = 16;  // between the tables
  std::vector<std::vector<int>> places(threads, std::vector<int>(sequence.size() + cache_line));
  const auto for_each_row = [&](auto visit) {
    run_workers(threads, std::ssize(labels), stretch, [&](work_share& work) {
      while (const auto chunk = work.claim()) {
        int* own = places[chunk.begin / stretch].data();
        for (auto row = static_cast<int>(chunk.begin); row < chunk.end; ++row) visit(row, own[labels[row]]);
      }
    });
  };
  for_each_row([](int, int& count) { ++count; });

  sorted_rows sorted{buffer(labels.size() * sizeof(int)), std::vector<int>(sequence.size())};
  int next = 0;
  for (const int label : sequence) {
    const int first = next;
    for (std::vector<int>& own : places) next += std::exchange(own[label], next);
    sorted.sizes[label] = next - first;
  }
  for_each_row([out = sorted.order.as<int>()](int row, int& place) { out[place++] = row; });
  return sorted;
}

buffer order_by_cluster(const queue& on, const label_t* labels, int rows, const rounded_centers& centers) {
  std::vector<int> clusters(centers.k);
  std::iota(clusters.begin(), clusters.end(), 0);
  std::vector<std::int64_t> to_end(centers.k);
  arrange(clusters, centers, to_end, 2 * static_cast<int>(std::bit_width<unsigned>(centers.k)));
  return sort_by_label(on.threads(), {labels, labels + rows}, clusters).order;
}

}  // namespace tessera::kernels::cpu
