#pragma once
#include <filesystem>
#include <optional>
#include <span>

#include <tessera/output.hpp>

#include "host/io/output_file.hpp"

namespace tessera::mahout {

/// A new folder that appears whole or not at all. Its files are written one after another, under a hidden
/// name that a failure or an interrupt removes. Its parents are created.
class staged_folder {
 public:
  staged_folder(std::filesystem::path target, cleanup_list& cleanup);
  ~staged_folder();
  staged_folder(const staged_folder&) = delete;
  staged_folder& operator=(const staged_folder&) = delete;

  /// Ends the file before it.
  io::output_file& open(const std::string& name);
  void commit();
  /// In the same step, removes these entries beside it. The caller holds their folder's lock.
  void commit_in_place_of(std::span<const std::filesystem::path> earlier);

 private:
  void end_file();

  std::filesystem::path target_;
  std::filesystem::path staged_;
  cleanup_list& cleanup_;
  std::size_t others_paths_ = 0;  // how many the list had before
  std::optional<io::output_file> file_;
};

}  // namespace tessera::mahout
