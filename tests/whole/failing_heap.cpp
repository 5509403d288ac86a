#include "tests/whole/failing_heap.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <new>

namespace {

std::atomic<long> successes_left = LONG_MAX;
std::atomic<long> blocks = 0;

bool fails() { return successes_left.fetch_sub(1) == 0; }

}  // namespace

void* operator new(std::size_t bytes) {
  void* memory = fails() ? nullptr : std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  ++blocks;
  return memory;
}

// A sort asks for optional memory in this way.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++blocks;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}

void operator delete(void* memory) noexcept {
  if (memory != nullptr) --blocks;
  std::free(memory);
}

void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" int posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) noexcept {
  if (fails()) return ENOMEM;
  *memory = std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
  return *memory != nullptr ? 0 : ENOMEM;
}

namespace tessera::testing {

failing_heap::failing_heap(long successes) { successes_left = successes; }
failing_heap::~failing_heap() { successes_left = LONG_MAX; }
bool failing_heap::has_failed() { return successes_left < 0; }
long failing_heap::live_blocks() { return blocks; }

}  // namespace tessera::testing
