// Recording a GPU's work as a graph, and a fixed place for its results.
#pragma once
#include <functional>
#include <memory>

#include <tessera/device.hpp>

struct CUgraphExec_st;  // NOLINT: CUDA's name

namespace tessera::gpu {

/// Pinned memory for results that this thread waits for at once. It keeps that memory from call to call,
/// because pinning takes longer than a small problem does, and unpinning waits for the whole GPU.
std::shared_ptr<void> pinned_results();
inline constexpr std::size_t pinned_result_bytes = 256 << 10;

using graph = std::shared_ptr<CUgraphExec_st>;

/// Calls `queue_work`, and makes a graph of what this thread queues on `stream` in place of running it.
/// The capture is on a private stream, so `stream` may be the default one, and other threads may go on using
/// it. Returns null if the capture was spoilt, as it is by any thread's `cudaDeviceSynchronize`.
graph record(CUstream_st* stream, const std::function<void()>& queue_work);

void launch(const graph& work, CUstream_st* stream);

}  // namespace tessera::gpu
