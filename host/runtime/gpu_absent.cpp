#include <tessera/error.hpp>

#include "host/runtime/gpu.hpp"
#include "host/runtime/gpu_graph.hpp"
#include "host/runtime/gpu_launch.hpp"

namespace tessera::gpu {
namespace {
[[noreturn]] void refuse() { throw device_error("no GPU: " + why_absent()); }
}  // namespace

int count() { return 0; }
std::string why_absent() { return "tessera was built without CUDA"; }
bool driver_fails() { return false; }
std::string toolkit_version() { return {}; }
device locate(const void*) { return device::cpu(); }

scope::scope(device where) { require_runnable(where); }
scope::~scope() {}  // NOLINT(performance-trivially-destructible): the CUDA build's is not trivial

void require_runnable(device where) {
  if (where.is_cuda()) refuse();
}

void settle_on(device where) { require_runnable(where); }

gpu_info describe(int) { refuse(); }
bool is_recent(int) { refuse(); }
bool runs_this_build(int) { refuse(); }
int current() { refuse(); }
std::size_t free_bytes(int) { refuse(); }
void* allocate(std::size_t, int, CUstream_st*) { refuse(); }
void release(void*, int, CUstream_st*) noexcept {}
std::shared_ptr<void> allocate_pinned(std::size_t) { refuse(); }
std::shared_ptr<CUstream_st> make_stream() { refuse(); }
void copy_rows(void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, CUstream_st*) {
  refuse();
}
void fill(void*, int, std::size_t, CUstream_st*) { refuse(); }
void wait(CUstream_st*) { refuse(); }
bool idle(CUstream_st*) { refuse(); }
void wait_for_device(device) { refuse(); }
std::string bus_id(int) { refuse(); }

void forget_kernels() {}
std::shared_ptr<void> pinned_results() { refuse(); }
graph record(CUstream_st*, const std::function<void()>&) { refuse(); }
void launch(const graph&, CUstream_st*) { refuse(); }

}  // namespace tessera::gpu
