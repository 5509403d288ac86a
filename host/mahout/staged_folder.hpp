#pragma once
#include <filesystem>
#include <optional>
#include <random>
#include <span>

#include <tessera/output.hpp>

#include "host/io/folder_switch.hpp"
#include "host/io/output_file.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {

/// A new folder that appears whole or not at all. Its files are written one after another, under a hidden
/// name that a failure or an interrupt removes. Its parents are created.
class staged_folder {
 public:
  staged_folder(std::filesystem::path target, cleanup_list& cleanup)
      : target_(std::move(target)),
        staged_(target_.parent_path() /
                formatted(".{}-{:08x}.partial", target_.filename().string(), std::random_device{}())),
        cleanup_(cleanup) {
    const std::scoped_lock step(cleanup_.mutex);
    others_paths_ = cleanup_.paths.size();
    std::error_code problem;
    std::filesystem::create_directories(staged_, problem);
    require_created(problem);
    cleanup_.paths.push_back(staged_);
  }

  ~staged_folder() {
    file_.reset();
    const std::scoped_lock step(cleanup_.mutex);
    std::error_code ignored;
    std::filesystem::remove_all(staged_, ignored);
    cleanup_.paths.resize(others_paths_);
  }

  /// Ends the file before it.
  io::output_file& open(const std::string& name) {
    end_file();
    const std::scoped_lock step(cleanup_.mutex);
    io::output_file& file = file_.emplace(staged_ / name);
    cleanup_.paths.push_back(file.temporary_path());
    cleanup_.paths.push_back(file.path());
    return file;
  }

  /// In the same step, it removes the `earlier` entries beside it. For that the caller holds their folder's
  /// lock.
  void commit(std::span<const std::filesystem::path> earlier = {}) {
    end_file();
    const std::scoped_lock step(cleanup_.mutex);
    if (earlier.empty()) return rename_to(target_);
    io::folder_switch next(target_.parent_path());
    for (const std::filesystem::path& old : earlier) next.replace(old.filename());
    rename_to(next.replace(target_.filename()));
    next.commit();
  }

 private:
  void end_file() {
    if (!file_) return;
    file_->finish();
    const std::scoped_lock step(cleanup_.mutex);
    file_->commit();
    file_.reset();
  }

  void rename_to(const std::filesystem::path& place) const {
    std::error_code problem;
    std::filesystem::rename(staged_, place, problem);
    require_created(problem);
  }

  void require_created(const std::error_code& problem) const {
    if (problem)
      throw file_error(place_of({.file = target_}), "cannot create the folder: " + problem.message());
  }

  std::filesystem::path target_;
  std::filesystem::path staged_;
  cleanup_list& cleanup_;
  std::size_t others_paths_ = 0;  // how many the list had before
  std::optional<io::output_file> file_;
};

}  // namespace tessera::mahout
