// What the parsers run on when they are fuzzed: one CPU thread, and the heap in place of mappings, so that
// ASan guards every byte of them and libFuzzer limits their size.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "host/runtime/resolve.hpp"
#include "host/runtime/thread_pool.hpp"

int tessera::resolve_threads(int /*requested*/) { return 1; }
void tessera::run_team(int /*helpers*/, const std::function<void()>& task) { task(); }
std::string tessera::to_string(device /*where*/) { return "cpu"; }

extern "C" {

void* heap_mmap(void* /*at*/, std::size_t size, int /*access*/, int /*flags*/, int file, off_t offset) {
  void* memory = std::malloc(size);
  if (file >= 0 && pread(file, memory, size, offset) != static_cast<ssize_t>(size)) std::abort();
  return memory;
}

void* heap_mremap(void* memory, std::size_t /*old_size*/, std::size_t size, int /*flags*/, ...) {
  return std::realloc(memory, size);
}

int heap_munmap(void* memory, std::size_t /*size*/) {
  std::free(memory);
  return 0;
}
}
