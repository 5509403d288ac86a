#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <list>
#include <map>
#include <set>
#include <utility>

#include <tessera/output.hpp>

#include "host/io/file_name.hpp"
#include "host/io/folder_switch.hpp"
#include "host/io/formats/formats.hpp"
#include "host/io/formats/hdf5/hdf5.hpp"
#include "host/io/table/parts.hpp"
#include "host/io/table/table_writer.hpp"
#include "host/io/write_lock.hpp"
#include "host/runtime/format.hpp"

namespace tessera {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void refuse_folder(const fs::path& folder, int cause) {
  throw file_error(place_of({.file = folder}),
                   formatted("cannot create the folder: {}", std::strerror(cause)));
}

/// This creates nothing, since runs side by side may be about to share a parent.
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
      throw input_error(place_of({.file = target}), "this is also an input; choose another output");
}

}  // namespace

struct output_files::state {
  state(fs::path place, cleanup_list* shared)
      : cleanup(shared != nullptr ? *shared : own_cleanup), folder(std::move(place)) {
    const std::scoped_lock step(cleanup.mutex);
    others_paths = cleanup.paths.size();
  }

  io::output_file& open_plain(const fs::path& target) {
    const std::scoped_lock step(cleanup.mutex);
    cleanup.paths.push_back(files.emplace_back(target).temporary_path());
    return files.back();
  }

  /// Every process takes its locks in the same order, so no two can wait for each other.
  void open_hdf5_files() {
    for (const auto& [destination, target] : std::exchange(unopened_hdf5, {})) {
      const fs::path& held = open_plain(target).hold_earlier();  // This may wait for another process.
      const std::scoped_lock step(cleanup.mutex);
      cleanup.paths.push_back(held);
    }
  }

  cleanup_list own_cleanup;
  cleanup_list& cleanup;
  std::size_t others_paths = 0;  // how many the list had before
  fs::path folder;
  std::vector<fs::path> created;  // the parts of `folder` that did not exist, outermost first
  std::optional<io::write_lock> lock;
  std::map<fs::path, fs::path> unopened_hdf5;  // the targets, by destination
  std::list<io::output_file> files;
  std::list<io::table_writer> tables;  // `commit` has yet to finish them
  std::vector<fs::path> stale;
};

output_files::output_files(const std::vector<fs::path>& targets, std::span<const std::string> inputs,
                           fs::path folder, cleanup_list* cleanup)
    : state_(std::make_unique<state>(std::move(folder), cleanup)) {
  state& self = *state_;
  std::error_code absent;
  if (!self.folder.empty() && !fs::is_directory(self.folder, absent)) check_creatable(self.folder);
  std::set<fs::path> seen;
  for (const fs::path& target : targets) {
    if (comes_with(target, self.folder)) continue;
    refuse_if_input(target, inputs);
    const std::scoped_lock step(self.cleanup.mutex);
    fs::path place = target;
    if (const auto descriptor = io::inherited_descriptor(target))
      place = formatted("/dev/fd/{}", *descriptor);
    if (!is_stream(target)) {
      place = io::output_file(target).destination();  // This is a trial.
      io::remove_abandoned(place.parent_path());
    }
    if (!seen.insert(place).second && place != "/dev/null")
      throw input_error(place_of({.file = target}), "two outputs have this name");
    if (io::is_hdf5_name(target) && !is_stream(target)) self.unopened_hdf5[place] = target;
  }
}

output_files::~output_files() {
  state& self = *state_;
  self.tables.clear();
  self.files.clear();
  const std::scoped_lock step(self.cleanup.mutex);
  self.lock.reset();
  std::error_code not_empty;
  for (; !self.created.empty(); self.created.pop_back()) fs::remove(self.created.back(), not_empty);
  self.cleanup.paths.resize(self.others_paths);
}

io::output_file& output_files::open(const fs::path& target) {
  state& self = *state_;
  if (is_stream(target)) return self.files.emplace_back(target);  // This may wait for a reader.
  create_folder();
  if (!io::is_hdf5_name(target)) return self.open_plain(target);
  self.open_hdf5_files();
  const auto found = std::ranges::find(self.files, target, &io::output_file::path);
  return found != self.files.end() ? *found : self.open_plain(target);
}

void output_files::write(const fs::path& target, std::string_view bytes) { open(target).write(bytes); }

std::function<void(matrix_view)> output_files::open_table(const fs::path& target, const source_shape& shape,
                                                          const write_options& options) {
  io::table_writer& table = state_->tables.emplace_back(open(target), shape, options);
  return [&table](matrix_view rows) { table.write(rows); };
}

void output_files::remove_on_commit(const fs::path& target) { state_->stale.push_back(target); }

void output_files::create_folder() {
  state& self = *state_;
  const std::scoped_lock step(self.cleanup.mutex);
  fs::path prefix;
  for (const fs::path& part : self.folder) {
    prefix /= part;
    std::error_code problem;
    if (fs::create_directory(prefix, problem)) {
      self.created.push_back(prefix);
      self.cleanup.paths.push_back(prefix);
    }
    if (problem) refuse_folder(prefix, problem.value());
  }
  if (self.folder.empty() || self.lock) return;
  self.cleanup.paths.push_back(self.lock.emplace(self.folder, "", io::write_lock::if_taken::refuse).path());
  io::settle_switch(self.folder);
}

void output_files::commit() {
  state& self = *state_;
  for (io::table_writer& table : self.tables) table.finish();
  for (io::output_file& file : self.files) {
    file.finish();
    std::erase(self.stale, file.path());
  }
  const std::scoped_lock step(self.cleanup.mutex);
  std::vector<io::output_file*> in_folder;
  std::error_code absent;
  for (io::output_file& file : self.files)
    if (fs::equivalent(file.destination().parent_path(), self.folder, absent))
      in_folder.push_back(&file);
    else
      file.commit();

  if (in_folder.size() + self.stale.size() > 1) {
    io::folder_switch next(self.folder);
    for (io::output_file* file : in_folder) file->commit_to(next.replace(file->destination().filename()));
    for (const fs::path& target : self.stale) next.replace(target.filename());
    next.commit();
  } else {
    for (io::output_file* file : in_folder) file->commit();
    for (const fs::path& target : self.stale) fs::remove(target);
  }
  self.created.clear();
  self.cleanup.paths.resize(self.others_paths);
  if (self.lock) self.cleanup.paths.push_back(self.lock->path());
}

void output_files::flush() const {
  for (const io::output_file& file : state_->files) flush_to_disk(file.destination());
  flush_to_disk(state_->folder);
}

void output_files::check_table_name(const fs::path& target) { io::format_to_write(target); }

bool output_files::is_stream(const fs::path& target) { return io::is_stream(target); }

bool output_files::is_standard_output(const fs::path& target) {
  return io::inherited_descriptor(target) == STDOUT_FILENO;
}

std::vector<std::string> input_files(std::span<const std::string> paths,
                                     const std::vector<fs::path>& outputs) {
  std::error_code absent;
  for (const fs::path& output : outputs) {
    fs::path whole = fs::absolute(output, absent).lexically_normal();
    if (!whole.has_filename()) whole = whole.parent_path();
    for (const std::string& input : paths)
      if (fs::equivalent(input, whole.parent_path(), absent) && io::is_part_name(whole.filename()))
        throw input_error(
            place_of({.file = output}),
            formatted("this would become a part of the input {}; choose another output", input));
  }
  const std::vector<fs::path> files = io::list_parts({paths.begin(), paths.end()});
  return {files.begin(), files.end()};
}

}  // namespace tessera
