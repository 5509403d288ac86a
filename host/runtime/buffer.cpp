#include <sys/mman.h>

#include <cstdlib>
#include <new>

#include <tessera/buffer.hpp>
#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/gpu.hpp"

namespace tessera {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t gpu_alignment = 256;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Faulting in small pages costs more than a pass over them.
bool takes_huge_pages(std::size_t bytes) { return bytes >= 2 * huge_page; }

void* allocate_on_host(std::size_t bytes) {
  // Asked for a huge page's alignment, glibc maps fresh pages on every call. So align within a larger block,
  // which it can reuse, and note the block's address before the memory.
  const std::size_t slack = takes_huge_pages(bytes) ? huge_page : 0;
  void* block = nullptr;
  if (bytes + slack < bytes ||
      posix_memalign(&block, slack > 0 ? sizeof block : cache_line, bytes + slack) != 0)
    throw memory_error(formatted("host memory: {} more bytes are needed", bytes));
  if (slack == 0) return block;
  void* const memory =
      static_cast<std::byte*>(block) + (slack - reinterpret_cast<std::uintptr_t>(block) % slack);
  static_cast<void**>(memory)[-1] = block;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void free_on_host(void* memory, std::size_t bytes) {
  std::free(takes_huge_pages(bytes) ? static_cast<void**>(memory)[-1] : memory);
}

void* allocate_from_caller(std::size_t bytes, const execution& how) {
  const gpu::scope on(how.device);
  const auto refusal = [&] {
    return memory_error(
        formatted("{}: {} more bytes are needed, and the allocator has none", to_string(how.device), bytes));
  };
  void* memory = nullptr;
  try {
    memory = how.allocator->allocate(bytes, how.stream);
  } catch (const std::bad_alloc&) {
    throw refusal();
  }
  if (memory == nullptr) throw refusal();
  return memory;
}

void* allocate(std::size_t bytes, const execution& how) {
  if (!how.device.is_cuda()) return allocate_on_host(bytes);
  if (how.allocator != nullptr) return allocate_from_caller(bytes, how);
  return gpu::allocate(bytes, how.device.ordinal, how.stream);
}

}  // namespace

buffer::buffer(std::size_t bytes, device where) : buffer(bytes, execution{.device = where}) {}

buffer::buffer(std::size_t bytes, const execution& how) {
  if (bytes == 0) return;
  bytes_ = {allocate(bytes, how), release{bytes, how.device, how.stream, how.allocator}};
  if (how.device.is_cuda() && reinterpret_cast<std::uintptr_t>(data()) % gpu_alignment != 0)
    throw input_error(formatted("the allocator must align memory to {} bytes", gpu_alignment));
}

void buffer::release::operator()(void* bytes) const noexcept {
  if (!where.is_cuda()) return free_on_host(bytes, size);
  try {
    const gpu::scope on(where);
    if (allocator != nullptr)
      allocator->deallocate(bytes, size, stream);
    else
      gpu::release(bytes, where.ordinal, stream);
  } catch (const device_error&) {  // NOLINT(bugprone-empty-catch): a dead context has no memory to free
  }
}

}  // namespace tessera
