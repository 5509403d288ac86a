// Decoded input, labels and samples, held in memory while it fits a budget and in a scratch file when it does
// not.
#pragma once
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "host/runtime/scratch_file.hpp"

namespace tessera {

/// What the stores of one job share. By default nothing spills.
struct spill_space {
  index_t budget = std::numeric_limits<index_t>::max();
  std::string scratch = {};
  index_t used = 0;
  /// One for all, since there may be more stores than a process may have files.
  std::shared_ptr<scratch_file> file = {};
  index_t file_size = 0;
};

/// Half of a job's `memory`, or of what is free.
std::shared_ptr<spill_space> make_spill_space(std::size_t memory, std::string scratch);

/// Bytes that are appended, and then read or overwritten at any place.
class spill_store {
 public:
  explicit spill_store(std::shared_ptr<spill_space> space) : space_(std::move(space)) {}
  /// For what has already been found too large for memory.
  explicit spill_store(std::string scratch)
      : spill_store(std::make_shared<spill_space>(0, std::move(scratch))) {}
  ~spill_store();
  spill_store(const spill_store&) = delete;
  spill_store& operator=(const spill_store&) = delete;

  /// Memory for the next bytes, up to `size` of them. `commit` says how many were written.
  char* room(index_t size);
  void commit(index_t size);
  void append(const void* bytes, index_t size);
  /// Gives back the memory that was held ready for more.
  void trim() { resize(on_disk_ ? 0 : size_); }

  index_t size() const { return size_; }
  void read(index_t offset, void* to, index_t size) const;
  void overwrite(index_t offset, const void* from, index_t size);
  /// All bytes, or null if they are on disk.
  char* memory() const { return on_disk_ ? nullptr : memory_; }

 private:
  /// Consecutive bytes of the store, and where the scratch file has them.
  struct extent {
    index_t offset;
    index_t size;
    index_t in_file;
  };

  template <class Visit>
  void for_each_extent(index_t offset, index_t size, const Visit& visit) const;
  void write_out(index_t offset, const void* bytes, index_t size);
  void resize(index_t capacity);
  void release() noexcept;

  std::shared_ptr<spill_space> space_;
  char* memory_ = nullptr;  // all bytes; once they are on disk, just the room
  index_t capacity_ = 0;
  index_t size_ = 0;
  bool on_disk_ = false;
  std::vector<extent> extents_;
};

}  // namespace tessera
