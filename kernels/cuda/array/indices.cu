// CUB sorts and selects the indices. Each algorithm has one instantiation, because it is slow to compile.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/iterator>

#include "host/runtime/float_mode.hpp"
#include "kernels/common/array/steps.hpp"
#include "kernels/cuda/cub.cuh"

namespace tessera::kernels::tiled::cuda {

array<index_t> true_indices(const strided& flags) {
  const default_float_mode mode;
  const queue on(flags.how);
  // Counting first spares a result as long as the mask.
  const array<index_t> count(integer_sums(detail::plan_fold(flags, {}, false, "filter"), dtype::uint8));
  const auto indices = array<index_t>::uninitialized({count.item()}, flags.how);
  run_cub(on, "selecting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(scratch, bytes, ::cuda::counting_iterator<index_t>(0), flags.as<bool>(),
                                      indices.data(), count.data(), flags.size(), on.stream());
  });
  return indices;
}

array<index_t> stable_order(const strided& keys) {
  const default_float_mode mode;
  const queue on(keys.how);
  const auto order = array<index_t>::uninitialized({keys.size()}, keys.how);
  const buffer sorted_keys = on.allocate<index_t>(keys.size());
  const buffer positions = on.allocate<index_t>(keys.size());
  detail::run_indices_on_gpu(keys.how, keys.size(),
                             [out = positions.as<index_t>()] __device__(index_t i) { out[i] = i; });
  run_cub(on, "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.as<index_t>(), sorted_keys.as<index_t>(),
                                           positions.as<index_t>(), order.data(), keys.size(), 0, 64,
                                           on.stream());
  });
  return order;
}

}  // namespace tessera::kernels::tiled::cuda
