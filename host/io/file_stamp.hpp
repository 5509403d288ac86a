#pragma once
#include <sys/stat.h>

#include <cstdint>
#include <filesystem>

namespace tessera::io {

/// Tells one state of a plain file from another. All files that are absent, and all pipes, have the same
/// stamp.
class file_stamp {
 public:
  file_stamp() = default;
  explicit file_stamp(int descriptor) {
    if (struct stat status{}; fstat(descriptor, &status) == 0) take(status);
  }
  explicit file_stamp(const std::filesystem::path& path) {
    if (struct stat status{}; stat(path.c_str(), &status) == 0) take(status);
  }

  bool operator==(const file_stamp&) const = default;

 private:
  void take(const struct stat& status) {
    if (!S_ISREG(status.st_mode)) return;
    inode_ = status.st_ino;
    size_ = status.st_size;
    written_ = status.st_mtim.tv_sec * std::uint64_t{1'000'000'000} + status.st_mtim.tv_nsec;
  }

  std::uint64_t inode_ = 0;
  std::int64_t size_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace tessera::io
