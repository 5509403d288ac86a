#include "host/mahout/staged_folder.hpp"

#include <random>

#include <tessera/error.hpp>

#include "host/io/folder_switch.hpp"
#include "host/runtime/format.hpp"

namespace tessera::mahout {

namespace fs = std::filesystem;

namespace {

void require_created(const fs::path& folder, const std::error_code& problem) {
  if (problem)
    throw file_error(formatted("{}: cannot create the folder: {}", folder.string(), problem.message()));
}

}  // namespace

staged_folder::staged_folder(fs::path target, cleanup_list& cleanup)
    : target_(std::move(target)),
      staged_(target_.parent_path() /
              formatted(".{}-{:08x}.partial", target_.filename().string(), std::random_device{}())),
      cleanup_(cleanup) {
  const std::scoped_lock step(cleanup_.mutex);
  others_paths_ = cleanup_.paths.size();
  std::error_code problem;
  fs::create_directories(staged_, problem);
  require_created(target_, problem);
  cleanup_.paths.push_back(staged_);
}

staged_folder::~staged_folder() {
  file_.reset();
  const std::scoped_lock step(cleanup_.mutex);
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
  cleanup_.paths.resize(others_paths_);
}

io::output_file& staged_folder::open(const std::string& name) {
  end_file();
  const std::scoped_lock step(cleanup_.mutex);
  io::output_file& file = file_.emplace(staged_ / name);
  cleanup_.paths.push_back(file.temporary_path());
  cleanup_.paths.push_back(file.path());
  return file;
}

void staged_folder::commit() {
  end_file();
  const std::scoped_lock step(cleanup_.mutex);
  std::error_code problem;
  fs::rename(staged_, target_, problem);
  require_created(target_, problem);
}

void staged_folder::commit_in_place_of(std::span<const fs::path> earlier) {
  if (earlier.empty()) return commit();
  end_file();
  const std::scoped_lock step(cleanup_.mutex);
  io::folder_switch next(target_.parent_path());
  for (const fs::path& old : earlier) next.replace(old.filename());
  std::error_code problem;
  fs::rename(staged_, next.replace(target_.filename()), problem);
  require_created(target_, problem);
  next.commit();
}

void staged_folder::end_file() {
  if (!file_) return;
  file_->finish();
  const std::scoped_lock step(cleanup_.mutex);
  file_->commit();
  file_.reset();
}

}  // namespace tessera::mahout
