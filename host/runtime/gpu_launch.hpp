// What launching kernels needs of the CUDA runtime: facts that are asked for once, pinned results, and
// graphs.
#pragma once
#include <cstddef>
#include <functional>
#include <memory>

#include <tessera/device.hpp>

struct CUgraphExec_st;

namespace tessera::gpu {

/// Lets a kernel have this much dynamic shared memory on the current GPU, which is number `ordinal`, and
/// returns how many such blocks the GPU holds at once. The thread remembers the answer.
int prepare_kernel(int ordinal, const void* kernel, int threads, std::size_t shared_bytes);

/// Each call of the library starts with this, since its caller may have reset a GPU after the last one.
void forget_kernels();

/// Such as 90 for sm_90.
int compute_capability(int ordinal);

/// Pinned memory for results that this thread waits for at once. It keeps that memory from call to call,
/// because pinning takes longer than a small problem does, and unpinning waits for the whole GPU.
std::shared_ptr<void> landing();
inline constexpr std::size_t landing_bytes = 256 << 10;

using graph = std::shared_ptr<CUgraphExec_st>;

/// Calls `queue_work`, and makes a graph of what this thread queues on `stream` in place of running it.
/// The capture is on a private stream, so `stream` may be the default one, and other threads may go on using
/// it. Returns null if the capture was spoilt, as it is by any thread's `cudaDeviceSynchronize`.
graph record(CUstream_st* stream, const std::function<void()>& queue_work);

/// Where this thread's work for `stream` goes: there, unless it is being recorded.
CUstream_st* destination(CUstream_st* stream);

void launch(const graph& work, CUstream_st* stream);

}  // namespace tessera::gpu
