#pragma once
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "host/runtime/atomic_file.hpp"

namespace tessera::io {

class deflater;

/// A file that appears whole or not at all. Bytes go to a temporary name beside it, gzipped if its name ends
/// in ".gz"; without `commit` they are removed, and an earlier file stays. A pipe or device is written
/// directly. Every failure is a `file_error` that names the file.
class output_file {
 public:
  explicit output_file(std::filesystem::path path);
  ~output_file();
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// `path` with its links followed, and without an HDF5 dataset. Like `temporary_path`, it is empty for a
  /// pipe or device.
  const std::filesystem::path& destination() const { return file_ ? file_->destination() : no_path_; }
  const std::filesystem::path& temporary_path() const { return file_ ? file_->temporary_path() : no_path_; }

  void write(std::string_view bytes);
  void write(const void* bytes, std::size_t size) { write({static_cast<const char*>(bytes), size}); }

  /// A hint that these bytes of the temporary file are about to be written.
  void reserve(std::int64_t offset, std::size_t size);

  // These five are for a temporary file that is not gzipped, and leave the place of `write` as it is.
  std::int64_t size();
  void resize(std::int64_t size);
  /// Claims the disk space, so that a full disk is found before the work.
  void allocate(std::int64_t offset, std::int64_t size);
  void write_at(std::int64_t offset, std::string_view bytes);
  /// Returns how many bytes there were.
  std::size_t read_at(std::int64_t offset, std::span<char> to) const;

  /// Call it if the new file starts as a copy of the earlier one. It waits for tessera's other writers of it,
  /// and refuses one that another program is writing, now or before `commit`. Returns the path of the lock.
  const std::filesystem::path& hold_earlier();

  /// Ends the writing, so that only the rename can still fail. Several files can then appear together.
  void finish();
  /// Finishes the file and gives it its name.
  void commit() { commit_to(destination()); }
  /// Gives it another name on that file system, from where the caller moves it on.
  void commit_to(const std::filesystem::path& place);

  /// Throws `file_error` with the file's name before `cause`.
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  struct held_file;

  int descriptor() const { return file_ ? file_->descriptor() : -1; }
  void store(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path no_path_;
  std::optional<atomic_file> file_;  // empty for a pipe or device
  std::FILE* stream_ = nullptr;
  std::unique_ptr<deflater> gzip_;
  std::unique_ptr<held_file> earlier_;
};

/// Removes the temporary files in `folder` that a killed process left behind.
void remove_abandoned(const std::filesystem::path& folder);

/// The descriptor that a name such as /dev/stdout or /dev/fd/3 stands for.
std::optional<int> inherited_descriptor(const std::filesystem::path& path);

/// Whether `path` is a pipe, a device or an inherited descriptor, which a rename cannot replace.
bool is_stream(const std::filesystem::path& path);

}  // namespace tessera::io
