#include "host/cli/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

#include <tessera/error.hpp>

#include "host/cli/interrupt.hpp"
#include "host/cli/launch.hpp"
#include "host/io/file_name.hpp"
#include "host/io/hdf5/hdf5.hpp"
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

}  // namespace

outputs::outputs(const std::vector<fs::path>& targets, std::span<const std::string> inputs, fs::path folder)
    : folder_(is_first_rank() ? std::move(folder) : fs::path()) {
  if (!is_first_rank()) return;  // which alone writes
  std::error_code absent;
  if (!folder_.empty() && !fs::is_directory(folder_, absent)) check_creatable(folder_);
  std::set<fs::path> seen;
  for (const fs::path& target : targets) {
    if (comes_with(target, folder_)) continue;
    const fs::path file = io::file_of(target);
    const bool may_be_linked = io::is_hdf5_name(target) && fs::exists(file, absent);
    for (const std::string& input : inputs)
      if (fs::equivalent(file, io::file_of(input), absent) ||
          (may_be_linked && fs::equivalent(file, io::file_with_elements(input), absent)))
        throw input_error(formatted("{}: this is also an input; choose another output", target.string()));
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
  }
}

outputs::~outputs() {
  files_.clear();
  const uninterrupted step;
  lock_.reset();
  std::error_code not_empty;
  for (; !created_.empty(); created_.pop_back()) fs::remove(created_.back(), not_empty);
  step.leftovers().clear();
}

io::output_file& outputs::open(const fs::path& target) {
  if (io::is_stream(target)) return files_.emplace_back(target);  // may wait for a reader
  create_folder();
  {
    const uninterrupted step;
    step.leftovers().push_back(files_.emplace_back(target).temporary_path());
  }
  if (io::is_hdf5_name(target)) {
    const fs::path& lock = files_.back().hold_earlier();  // may wait for another run
    uninterrupted().leftovers().push_back(lock);
  }
  return files_.back();
}

void outputs::commit() {
  for (io::output_file& file : files_) file.finish();
  const uninterrupted step;
  for (io::output_file& file : files_) file.commit();
  for (const fs::path& target : stale_) fs::remove(target);
  created_.clear();
  step.leftovers().clear();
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
  if (!folder_.empty() && !lock_)
    step.leftovers().push_back(lock_.emplace(folder_, "", io::write_lock::if_taken::refuse).path());
}

}  // namespace tessera::cli
