#pragma once
#include <filesystem>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/io/output_file.hpp"
#include "host/io/write_lock.hpp"

namespace tessera::cli {

/// The files that a command writes. They appear together on `commit`; after a failure or an interrupt
/// nothing has changed. Those in `folder` are all old or all new even after a kill.
class outputs {
 public:
  /// Refuses now, before any long work, a target that is one of `inputs` or cannot be written.
  /// `folder`, if given, is created with the targets.
  /// Removes the temporary files that a killed run left beside the targets.
  outputs(const std::vector<std::filesystem::path>& targets, std::span<const std::string> inputs,
          std::filesystem::path folder = {});
  ~outputs();
  outputs(const outputs&) = delete;
  outputs& operator=(const outputs&) = delete;

  io::output_file& open(const std::filesystem::path& target);
  /// For a file of an earlier run in the folder that would contradict the new ones.
  void remove_on_commit(const std::filesystem::path& target) { stale_.push_back(target); }
  void commit();
  /// After `commit`: returns once all are on the disk.
  void flush() const;
  /// For a file that must appear before the others. The folder stays if that file does.
  /// From then on the folder is this run's alone; one that another run has is refused.
  void create_folder();

 private:
  io::output_file& open_plain(const std::filesystem::path& target);
  void open_hdf5_files();

  std::size_t others_leftovers_;  // how many there were before
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> created_;  // the parts of `folder_` that did not exist, outermost first
  std::optional<io::write_lock> lock_;
  std::map<std::filesystem::path, std::filesystem::path> unopened_hdf5_;  // the targets, by destination
  std::list<io::output_file> files_;
  std::vector<std::filesystem::path> stale_;
};

}  // namespace tessera::cli
