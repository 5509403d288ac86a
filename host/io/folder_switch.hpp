#pragma once
#include <filesystem>
#include <set>

namespace tessera::io {

/// Replaces several entries of a folder in one step, so that a kill leaves them all old or all new.
///
/// Exchanging the folder itself would take along the user's other files and anybody's working folder, and is
/// impossible for a mount point and on NFS. So the files go through a hidden folder, as Kubernetes updates
/// a volume:
///
///   1. NAME becomes a link to .tessera-switch/current/NAME, where `current` is a link to the old files.
///   2. One rename points `current` to the new files.
///   3. Each file takes the place of its link.
///
/// Where there are no links, all old files leave before the first new one comes.
/// The caller holds the folder's lock. Every failure is a `file_error`.
class folder_switch {
 public:
  explicit folder_switch(std::filesystem::path folder);
  /// Without `commit`, the old files stay.
  ~folder_switch();
  folder_switch(const folder_switch&) = delete;
  folder_switch& operator=(const folder_switch&) = delete;

  /// Returns where the caller puts the new file or folder of this name. If it puts none, the old one is
  /// removed.
  std::filesystem::path replace(const std::filesystem::path& name);
  void commit();

 private:
  std::filesystem::path folder_;
  std::set<std::filesystem::path> names_;
};

/// Takes the last step of a switch that was killed, with the old files if it had not come to the new ones.
void settle_switch(const std::filesystem::path& folder);

}  // namespace tessera::io
