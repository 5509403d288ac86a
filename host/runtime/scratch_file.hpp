#pragma once
#include <string>

#include <tessera/element.hpp>

namespace tessera {

/// Disk space that has no name, so it is freed however the process ends. Failures are `file_error`s.
class scratch_file {
 public:
  /// Creates the file in `folder`, or if that is empty in $TMPDIR or else /var/tmp.
  explicit scratch_file(std::string folder);
  ~scratch_file();
  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;

  void write(index_t offset, const void* bytes, std::size_t size) const;
  void read(index_t offset, void* bytes, std::size_t size) const;
  /// Gives back the disk space of these bytes, where the file system can.
  void discard(index_t offset, index_t size) const noexcept;
  int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void fail(const char* doing) const;

  std::string folder_;
  int descriptor_;
};

}  // namespace tessera
