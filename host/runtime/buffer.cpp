#include <sys/mman.h>

#include <cstdlib>

#include <fmt/core.h>
#include <tessera/buffer.hpp>
#include <tessera/error.hpp>

#include "host/runtime/gpu.hpp"

namespace tessera {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

void* allocate_on_host(std::size_t bytes) {
  // Faulting in small pages costs more than a pass over them.
  const bool huge = bytes >= 2 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page : cache_line, bytes) != 0)
    throw memory_error(fmt::format("host memory: {} more bytes are needed", bytes));
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

buffer::buffer(std::size_t bytes, device where, CUstream_st* stream) {
  if (bytes == 0) return;
  void* memory = where.is_cuda() ? gpu::allocate(bytes, where.ordinal, stream) : allocate_on_host(bytes);
  bytes_ = {memory, release{bytes, where, stream}};
}

void buffer::release::operator()(void* bytes) const noexcept {
  if (where.is_cuda())
    gpu::release(bytes, where.ordinal, stream);
  else
    std::free(bytes);
}

}  // namespace tessera
