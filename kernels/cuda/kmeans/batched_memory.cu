// The small fills and downloads of many jobs, in one launch each.
#include "kernels/cuda/kmeans/batched_steps.hpp"
#include "kernels/cuda/kmeans/launch.cuh"

namespace tessera::kernels::cuda {
namespace {

// A block serves one job.
__global__ void fill_kernel(const batched_launch::fill_call* table) {
  const batched_launch::fill_call call = table[blockIdx.x];
  for (std::size_t i = threadIdx.x; i < call.bytes; i += blockDim.x)
    static_cast<char*>(call.to)[i] = call.byte;
}

struct piece {
  void* to;
  const void* from;
  std::size_t bytes;
};

// A block serves one job.
__global__ void collect_kernel(const piece* table) {
  const piece call = table[blockIdx.x];
  for (std::size_t i = threadIdx.x; i < call.bytes; i += blockDim.x)
    static_cast<char*>(call.to)[i] = static_cast<const char*>(call.from)[i];
}

}  // namespace

void fill_batched(const queue& on, std::span<void* const> calls) {
  launch(on, {std::ssize(calls)}, fill_kernel,
         on.upload(table_of<batched_launch::fill_call>(calls)).as<batched_launch::fill_call>());
}

void download_batched(const queue& on, std::span<void* const> calls) {
  const auto wanted = [](void* call) -> auto& { return *static_cast<batched_launch::download_call*>(call); };
  index_t total = 0;
  for (void* call : calls) total += std::ssize(wanted(call).bytes);
  const buffer collected = on.allocate<std::byte>(total);
  std::vector<piece> table;
  auto* place = collected.as<std::byte>();
  for (void* call : calls) {
    table.push_back({place, wanted(call).from, wanted(call).bytes.size()});
    place += table.back().bytes;
  }
  launch(on, {std::ssize(table)}, collect_kernel, on.upload(table).as<piece>());

  const std::vector<std::byte> all = on.download(collected.as<std::byte>(), total);
  auto next = all.begin();
  for (void* call : calls) {
    std::vector<std::byte>& own = wanted(call).bytes;
    std::copy_n(next, own.size(), own.begin());
    next += std::ssize(own);
  }
}

}  // namespace tessera::kernels::cuda
