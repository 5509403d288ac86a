#include "host/apps/cli/mahout/staged_folder.hpp"

#include <random>

#include <tessera/error.hpp>

#include "host/apps/cli/interrupt.hpp"
#include "host/io/folder_switch.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {

namespace fs = std::filesystem;

namespace {

void check(const fs::path& folder, const std::error_code& problem) {
  if (problem)
    throw file_error(formatted("{}: cannot create the folder: {}", folder.string(), problem.message()));
}

}  // namespace

staged_folder::staged_folder(fs::path target)
    : target_(std::move(target)),
      staged_(target_.parent_path() /
              formatted(".{}-{:08x}.partial", target_.filename().string(), std::random_device{}())),
      others_leftovers_(uninterrupted().leftovers().size()) {
  const uninterrupted step;
  std::error_code problem;
  fs::create_directories(staged_, problem);
  check(target_, problem);
  step.leftovers().push_back(staged_);
}

staged_folder::~staged_folder() {
  file_.reset();
  const uninterrupted step;
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
  step.leftovers().resize(others_leftovers_);
}

io::output_file& staged_folder::open(const std::string& name) {
  end_file();
  const uninterrupted step;
  io::output_file& file = file_.emplace(staged_ / name);
  step.leftovers().push_back(file.temporary_path());
  step.leftovers().push_back(file.path());
  return file;
}

void staged_folder::commit() {
  end_file();
  const uninterrupted step;
  std::error_code problem;
  fs::rename(staged_, target_, problem);
  check(target_, problem);
}

void staged_folder::commit_in_place_of(std::span<const fs::path> earlier) {
  if (earlier.empty()) return commit();
  end_file();
  const uninterrupted step;
  io::folder_switch next(target_.parent_path());
  for (const fs::path& old : earlier) next.replace(old.filename());
  std::error_code problem;
  fs::rename(staged_, next.replace(target_.filename()), problem);
  check(target_, problem);
  next.commit();
}

void staged_folder::end_file() {
  if (!file_) return;
  file_->finish();
  const uninterrupted step;
  file_->commit();
  file_.reset();
}

}  // namespace tessera::cli
