#include "host/runtime/spill_store.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"
#include "host/runtime/free_memory.hpp"

namespace tessera {
namespace {

constexpr index_t huge_page_bytes = 2 << 20;

}  // namespace

std::shared_ptr<spill_space> make_spill_space(std::size_t memory, std::string scratch) {
  return std::make_shared<spill_space>(
      spill_space{memory_budget(device::cpu(), memory) / 2, std::move(scratch)});
}

spill_store::~spill_store() {
  release();
  for (const extent& part : extents_) space_->file->discard(part.in_file, part.size);
}

char* spill_store::room(index_t size) {
  if (const index_t needed = size_ + size; !on_disk_ && needed > capacity_) {
    const index_t allowed = space_->budget - (space_->used - capacity_);
    if (needed <= allowed) {
      // Whole huge pages stay whole when they move.
      const index_t ample =
          needed < huge_page_bytes ? 2 * needed : (needed / huge_page_bytes + 1) * 2 * huge_page_bytes;
      resize(std::min(ample, allowed));
    } else {
      write_out(0, memory_, size_);
      on_disk_ = true;
      resize(0);
    }
  }
  if (!on_disk_) return memory_ + size_;
  if (size > capacity_) resize(size);
  return memory_;
}

void spill_store::commit(index_t size) {
  if (on_disk_) write_out(size_, memory_, size);
  size_ += size;
}

void spill_store::append(const void* bytes, index_t size) {
  on_disk_ |= size_ == 0 && size > space_->budget;
  if (on_disk_) return write_out(std::exchange(size_, size_ + size), bytes, size);
  std::copy_n(static_cast<const char*>(bytes), size, room(size));
  commit(size);
}

/// Calls `visit(in_file, done, count)` for each piece of the scratch file that holds these bytes.
template <class Visit>
void spill_store::for_each_extent(index_t offset, index_t size, const Visit& visit) const {
  auto part =
      std::ranges::upper_bound(extents_, offset, {}, [](const extent& e) { return e.offset + e.size; });
  for (index_t done = 0; done < size; ++part) {
    const index_t skipped = offset + done - part->offset;
    const index_t count = std::min(size - done, part->size - skipped);
    visit(part->in_file + skipped, done, count);
    done += count;
  }
}

void spill_store::read(index_t offset, void* to, index_t size) const {
  char* const bytes = static_cast<char*>(to);
  if (!on_disk_)
    std::copy_n(memory_ + offset, size, bytes);
  else
    for_each_extent(offset, size, [&](index_t in_file, index_t done, index_t count) {
      space_->file->read(in_file, bytes + done, count);
    });
}

void spill_store::overwrite(index_t offset, const void* from, index_t size) {
  const char* const bytes = static_cast<const char*>(from);
  if (!on_disk_)
    std::copy_n(bytes, size, memory_ + offset);
  else
    for_each_extent(offset, size, [&](index_t in_file, index_t done, index_t count) {
      space_->file->write(in_file, bytes + done, count);
    });
}

/// Appends to the scratch file.
void spill_store::write_out(index_t offset, const void* bytes, index_t size) {
  if (!space_->file) space_->file = std::make_shared<scratch_file>(space_->scratch);
  space_->file->write(space_->file_size, bytes, size);
  if (extents_.empty() || extents_.back().in_file + extents_.back().size != space_->file_size)
    extents_.push_back({offset, 0, space_->file_size});
  extents_.back().size += size;
  space_->file_size += size;
}

/// Moves pages where a vector would copy them, and so never holds the bytes twice.
void spill_store::resize(index_t capacity) {
  if (capacity == 0) return release();
  void* moved = capacity_ > 0 ? mremap(memory_, capacity_, capacity, MREMAP_MAYMOVE)
                              : mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (moved == MAP_FAILED)
    throw memory_error(formatted("host memory: {} bytes are needed to read on", capacity));
  if (capacity >= 2 * huge_page_bytes) madvise(moved, capacity, MADV_HUGEPAGE);
  space_->used += capacity - capacity_;
  memory_ = static_cast<char*>(moved);
  capacity_ = capacity;
}

void spill_store::release() noexcept {
  if (capacity_ > 0) munmap(std::exchange(memory_, nullptr), capacity_);
  space_->used -= std::exchange(capacity_, 0);
}

}  // namespace tessera
