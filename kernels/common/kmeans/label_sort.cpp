#include "kernels/common/kmeans/label_sort.hpp"

#include <utility>

#include "host/runtime/workers.hpp"
#include "kernels/common/arithmetic.hpp"

namespace tessera::kernels {

// This is a counting sort. Each thread has a range of rows and its own table of counts.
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

}  // namespace tessera::kernels
