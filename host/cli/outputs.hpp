#pragma once
#include <filesystem>
#include <list>
#include <span>
#include <string>
#include <vector>

#include "host/io/output_file.hpp"

namespace tessera::cli {

/// The files that a command writes. They appear together on `commit`; after a failure or an interrupt
/// nothing has changed.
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
  /// For a file of an earlier run that would contradict the new ones.
  void remove_on_commit(const std::filesystem::path& target) { stale_.push_back(target); }
  void commit();
  /// For a file that must appear before the others. The folder stays if that file does.
  void create_folder();

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> created_;  // the parts of `folder_` that did not exist, outermost first
  std::list<io::output_file> files_;
  std::vector<std::filesystem::path> stale_;
};

}  // namespace tessera::cli
