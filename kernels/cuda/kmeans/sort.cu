#include <bit>

#include <cub/device/device_radix_sort.cuh>

#include "host/runtime/cuda_check.hpp"
#include "kernels/cuda/kmeans/sort.cuh"

namespace tessera::kernels::cuda {

keyed_values sort_by_key(const queue& on, const unsigned* keys, const int* values, int count, index_t limit) {
  keyed_values sorted(on, count);
  const auto bits = static_cast<int>(std::bit_width<std::uint64_t>(std::max<index_t>(limit - 1, 1)));
  std::size_t scratch_bytes = 0;
  const auto sort = [&](void* scratch) {
    gpu::check(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, sorted.keys.as<unsigned>(),
                                               values, sorted.values.as<int>(), count, 0, bits, on.stream()),
               "sorting");
  };
  cudaGetLastError();  // CUB would take an error that the caller has handled for its own
  sort(nullptr);
  sort(on.allocate<std::byte>(static_cast<index_t>(scratch_bytes)).data());
  return sorted;
}

}  // namespace tessera::kernels::cuda
