#include "host/runtime/fiber.hpp"

#include <sys/mman.h>

#include <cstdint>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {

/// The stack is as large as a thread's, since CUDA may compile kernels on it. Unused pages cost nothing.
constexpr std::size_t stack_bytes = 8 << 20;
constexpr std::size_t guard_bytes = 64 << 10;

std::shared_ptr<void> allocate_stack() {
  void* stack =
      mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  std::shared_ptr<void> owned(stack, [](void* mapped) {
    if (mapped != MAP_FAILED) munmap(mapped, stack_bytes);
  });
  if (stack == MAP_FAILED || mprotect(stack, guard_bytes, PROT_NONE) != 0)
    throw memory_error(formatted("host memory: {} more bytes are needed", stack_bytes));
  madvise(stack, stack_bytes, MADV_NOHUGEPAGE);
  return owned;
}

}  // namespace

fiber::fiber(std::function<void()> body) : body_(std::move(body)), stack_(allocate_stack()) {
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = stack_.get(), .ss_size = stack_bytes};
  own_.uc_link = &caller_;
  const auto address = reinterpret_cast<std::uint64_t>(this);  // makecontext passes only ints
  makecontext(&own_, reinterpret_cast<void (*)()>(start), 2, static_cast<unsigned>(address >> 32),
              static_cast<unsigned>(address));
}

void fiber::start(unsigned high, unsigned low) noexcept {
  reinterpret_cast<fiber*>(std::uint64_t{high} << 32 | low)->body_();  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace tessera
