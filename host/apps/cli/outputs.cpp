#include "host/apps/cli/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>
#include <utility>

#include <tessera/error.hpp>

#include "host/apps/cli/folder_switch.hpp"
#include "host/apps/cli/interrupt.hpp"
#include "host/apps/cli/launch.hpp"
#include "host/io/file_name.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/runtime/format.hpp"

namespace tessera::cli {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void refuse_folder(const fs::path& folder, int cause) {
  throw file_error(formatted("{}: cannot create the folder: {}", folder.string(), std::strerror(cause)));
}

/// Creates nothing, since runs side by side may be about to share a parent.
void check_creatable(const fs::path& folder) {
  std::error_code absent;
  fs::path parent = fs::absolute(folder);
  while (parent.has_relative_path() && !fs::exists(parent, absent)) parent = parent.parent_path();
  if (access((parent / ".").c_str(), W_OK) != 0) refuse_folder(folder, errno);
}

/// Whether the folder of `target` is absent now, and will exist once `folder` does.
bool comes_with(const fs::path& target, const fs::path& folder) {
  if (folder.empty()) return false;
  const fs::path parent = fs::absolute(target).lexically_normal().parent_path();
  const fs::path whole = fs::absolute(folder).lexically_normal();
  std::error_code absent;
  return !fs::exists(parent, absent) && std::ranges::mismatch(parent, whole).in1 == parent.end();
}

void refuse_if_input(const fs::path& target, std::span<const std::string> inputs) {
  std::error_code absent;
  const fs::path file = io::file_of(target);
  if (!fs::exists(file, absent)) return;
  const auto is_target = [&](const fs::path& other) { return fs::equivalent(file, other, absent); };
  for (const std::string& input : inputs)
    if (is_target(io::file_of(input)) ||
        (io::is_hdf5_name(target) && std::ranges::any_of(io::files_with_elements(input), is_target)))
      throw input_error(formatted("{}: this is also an input; choose another output", target.string()));
}

}  // namespace

outputs::outputs(const std::vector<fs::path>& targets, std::span<const std::string> inputs, fs::path folder)
    : others_leftovers_(uninterrupted().leftovers().size()),
      folder_(is_first_rank() ? std::move(folder) : fs::path()) {
  if (!is_first_rank()) return;  // which alone writes
  std::error_code absent;
  if (!folder_.empty() && !fs::is_directory(folder_, absent)) check_creatable(folder_);
  std::set<fs::path> seen;
  for (const fs::path& target : targets) {
    if (comes_with(target, folder_)) continue;
    refuse_if_input(target, inputs);
    const uninterrupted step;
    fs::path place = target;
    if (const auto descriptor = io::inherited_descriptor(target))
      place = formatted("/dev/fd/{}", *descriptor);
    if (!io::is_stream(target)) {
      place = io::output_file(target).destination();  // a trial
      io::remove_abandoned(place.parent_path());
    }
    if (!seen.insert(place).second && place != "/dev/null")
      throw input_error(formatted("{}: two outputs have this name", target.string()));
    if (io::is_hdf5_name(target) && !io::is_stream(target)) unopened_hdf5_[place] = target;
  }
}

outputs::~outputs() {
  files_.clear();
  const uninterrupted step;
  lock_.reset();
  std::error_code not_empty;
  for (; !created_.empty(); created_.pop_back()) fs::remove(created_.back(), not_empty);
  step.leftovers().resize(others_leftovers_);
}

io::output_file& outputs::open(const fs::path& target) {
  if (io::is_stream(target)) return files_.emplace_back(target);  // may wait for a reader
  create_folder();
  if (!io::is_hdf5_name(target)) return open_plain(target);
  open_hdf5_files();
  const auto found = std::ranges::find(files_, target, &io::output_file::path);
  return found != files_.end() ? *found : open_plain(target);
}

io::output_file& outputs::open_plain(const fs::path& target) {
  const uninterrupted step;
  step.leftovers().push_back(files_.emplace_back(target).temporary_path());
  return files_.back();
}

/// Every run takes its locks in the same order, so no two can wait for each other.
void outputs::open_hdf5_files() {
  for (const auto& [destination, target] : std::exchange(unopened_hdf5_, {})) {
    const fs::path& lock = open_plain(target).hold_earlier();  // may wait for another run
    uninterrupted().leftovers().push_back(lock);
  }
}

void outputs::commit() {
  for (io::output_file& file : files_) file.finish();
  const uninterrupted step;
  std::vector<io::output_file*> in_folder;
  std::error_code absent;
  for (io::output_file& file : files_)
    if (fs::equivalent(file.destination().parent_path(), folder_, absent))
      in_folder.push_back(&file);
    else
      file.commit();

  if (in_folder.size() + stale_.size() > 1) {
    folder_switch next(folder_);
    for (io::output_file* file : in_folder) file->commit_to(next.replace(file->destination().filename()));
    for (const fs::path& target : stale_) next.replace(target.filename());
    next.commit();
  } else {
    for (io::output_file* file : in_folder) file->commit();
    for (const fs::path& target : stale_) fs::remove(target);
  }
  created_.clear();
  step.leftovers().resize(others_leftovers_);
  if (lock_) step.leftovers().push_back(lock_->path());
}

void outputs::flush() const {
  for (const io::output_file& file : files_) io::flush_to_disk(file.destination());
  io::flush_to_disk(folder_);
}

void outputs::create_folder() {
  const uninterrupted step;
  fs::path prefix;
  for (const fs::path& part : folder_) {
    prefix /= part;
    std::error_code problem;
    if (fs::create_directory(prefix, problem)) {
      created_.push_back(prefix);
      step.leftovers().push_back(prefix);
    }
    if (problem) refuse_folder(prefix, problem.value());
  }
  if (folder_.empty() || lock_) return;
  step.leftovers().push_back(lock_.emplace(folder_, "", io::write_lock::if_taken::refuse).path());
  settle_switch(folder_);
}

}  // namespace tessera::cli
