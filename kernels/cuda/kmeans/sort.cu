#include <bit>

#include <cub/device/device_radix_sort.cuh>

#include "kernels/cuda/cub.cuh"
#include "kernels/cuda/kmeans/sort.cuh"

namespace tessera::kernels::cuda {

keyed_values sort_by_key(const queue& on, const unsigned* keys, const int* values, int count, index_t limit) {
  keyed_values sorted(on, count);
  const auto bits = static_cast<int>(std::bit_width<std::uint64_t>(std::max<index_t>(limit - 1, 1)));
  run_cub(on, "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted.keys.as<unsigned>(), values,
                                           sorted.values.as<int>(), count, 0, bits, on.stream());
  });
  return sorted;
}

}  // namespace tessera::kernels::cuda
