#pragma once
#include <filesystem>
#include <string_view>

namespace tessera::io {

/// Keeps tessera's other writers from one name in a folder. It locks a hidden file there, since the name's
/// own file may be absent, and is replaced by a rename. On a file system without locks it holds nobody back.
class write_lock {
 public:
  enum class if_taken { wait, refuse };

  /// An empty `name` stands for the folder itself. Throws `file_error`.
  write_lock(const std::filesystem::path& folder, std::string_view name, if_taken then);
  ~write_lock();
  write_lock(const write_lock&) = delete;
  write_lock& operator=(const write_lock&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Takes the shared lock that HDF5's readers take, until the descriptor is closed. False if a writer holds
/// the file.
bool lock_for_reading(int descriptor);

}  // namespace tessera::io
