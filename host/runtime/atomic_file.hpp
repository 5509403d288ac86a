#pragma once
#include <filesystem>
#include <string>
#include <string_view>

namespace tessera {

/// A plain file that appears whole or not at all. It is written under a temporary name in its folder, and
/// then renamed. Without `commit_to` it is removed, and an earlier file stays. Failures are `file_error`s.
class atomic_file {
 public:
  /// Messages call the file `name`.
  atomic_file(const std::filesystem::path& path, std::string name);
  ~atomic_file();
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;

  /// The path with its links followed.
  const std::filesystem::path& destination() const { return destination_; }
  const std::filesystem::path& temporary_path() const { return temporary_; }
  /// It is open for reading and writing, and holds a shared lock that marks the file as in use.
  int descriptor() const { return descriptor_; }
  bool replaces() const { return replaces_; }

  void write_at(std::int64_t offset, std::string_view bytes) const;
  /// Renames the file to `place`, which is `destination()` or another name on that file system.
  void commit_to(const std::filesystem::path& place);

 private:
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool replaces_ = false;
};

/// Replaces a file in one step, and only once its bytes are on the disk, so that it survives a crash.
void write_durably(const std::filesystem::path& path, std::string_view bytes);

/// A hidden name for a file that may be removed as abandoned unless it is locked.
std::string temporary_name(std::string_view tag);
bool is_temporary_name(std::string_view name);

/// Returns once the file or folder is on the disk. Throws `file_error`.
void flush_to_disk(const std::filesystem::path& path);

}  // namespace tessera
