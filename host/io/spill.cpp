#include "host/io/spill.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"

namespace tessera::io {
namespace {

constexpr index_t huge_page = 2 << 20;

}  // namespace

std::shared_ptr<spill_space> make_spill_space(std::size_t memory, std::string scratch) {
  return std::make_shared<spill_space>(
      spill_space{memory_budget(device::cpu(), memory) / 2, std::move(scratch)});
}

char* spill_store::room(index_t size) {
  if (const index_t needed = size_ + size; !file_ && needed > capacity_) {
    const index_t allowed = space_->budget - (space_->used - capacity_);
    if (needed <= allowed) {
      // Whole huge pages stay whole when they move.
      const index_t ample = needed < huge_page ? 2 * needed : (needed / huge_page + 1) * 2 * huge_page;
      resize(std::min(ample, allowed));
    } else {
      file_.emplace(space_->scratch).write(0, memory_, size_);
      resize(0);
    }
  }
  if (!file_) return memory_ + size_;
  if (size > capacity_) resize(size);
  return memory_;
}

void spill_store::commit(index_t size) {
  if (file_) file_->write(size_, memory_, size);
  size_ += size;
}

void spill_store::append(const void* bytes, index_t size) {
  std::copy_n(static_cast<const char*>(bytes), size, room(size));
  commit(size);
}

void spill_store::read(index_t offset, void* to, index_t size) const {
  if (file_)
    file_->read(offset, to, size);
  else
    std::copy_n(memory_ + offset, size, static_cast<char*>(to));
}

/// Moves pages where a vector would copy them, and so never holds the bytes twice.
void spill_store::resize(index_t capacity) {
  if (capacity == 0) return release();
  void* moved = capacity_ > 0 ? mremap(memory_, capacity_, capacity, MREMAP_MAYMOVE)
                              : mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (moved == MAP_FAILED)
    throw memory_error(formatted("host memory: {} bytes are needed to read on", capacity));
  if (capacity >= 2 * huge_page) madvise(moved, capacity, MADV_HUGEPAGE);
  space_->used += capacity - capacity_;
  memory_ = static_cast<char*>(moved);
  capacity_ = capacity;
}

void spill_store::release() noexcept {
  if (capacity_ > 0) munmap(std::exchange(memory_, nullptr), capacity_);
  space_->used -= std::exchange(capacity_, 0);
}

}  // namespace tessera::io
