#include "host/io/folder_switch.hpp"

#include <fcntl.h>

#include <cstdio>
#include <vector>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera::io {

namespace fs = std::filesystem;

namespace {

struct switch_paths {
  explicit switch_paths(const fs::path& folder) : root(folder / ".tessera-switch") {}

  /// Relative, so that the folder may be moved or copied.
  fs::path link_for(const fs::path& name) const { return root.filename() / current.filename() / name; }

  fs::path root;
  fs::path old_files = root / "old";
  fs::path new_files = root / "new";
  fs::path current = root / "current";
  fs::path next_link = root / "link";
};

[[noreturn]] void refuse_switch(const fs::path& folder, const fs::filesystem_error& problem) {
  throw file_error(place_of({.file = folder}), formatted("cannot write: {}", problem.code().message()));
}

bool has_entry(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// Replaces `place` in one step.
void put_link(const switch_paths& paths, const fs::path& target, const fs::path& place) {
  fs::create_symlink(target, paths.next_link);
  fs::rename(paths.next_link, place);
}

/// False where the file system cannot, as on NFS.
bool exchange_entries(const fs::path& a, const fs::path& b) {
  return renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0;
}

/// Moves an entry among the old files, and leaves a link that leads to it.
void put_behind_link(const switch_paths& paths, const fs::path& place) {
  const fs::path kept = paths.old_files / place.filename();
  const fs::path link = paths.link_for(place.filename());
  std::error_code no_hard_link;  // a folder never has one
  fs::create_hard_link(place, kept, no_hard_link);
  if (no_hard_link) {
    fs::create_symlink(link, kept);
    if (exchange_entries(kept, place)) return;
    fs::remove(kept);
    fs::rename(place, kept);
  }
  put_link(paths, link, place);
}

/// A rename cannot put a folder in the place of a link.
void replace_link(const fs::path& entry, const fs::path& link) {
  if (fs::is_directory(fs::symlink_status(entry))) {
    if (exchange_entries(entry, link)) return;
    fs::remove(link);
  }
  fs::rename(entry, link);
}

}  // namespace

folder_switch::folder_switch(fs::path folder) : folder_(std::move(folder)) {
  std::error_code problem;
  if (!fs::create_directory(switch_paths(folder_).root, problem))
    throw file_error(
        place_of({.file = folder_}),
        formatted("cannot write: {}", problem ? problem.message() : "another run is writing here"));
}

folder_switch::~folder_switch() {
  try {
    settle_switch(folder_);
  } catch (const file_error&) {  // NOLINT(bugprone-empty-catch): the next run tries again
  }
}

fs::path folder_switch::replace(const fs::path& name) try {
  const switch_paths paths(folder_);
  fs::create_directory(paths.new_files);
  return paths.new_files / *names_.insert(name).first;
} catch (const fs::filesystem_error& problem) {
  refuse_switch(folder_, problem);
}

void folder_switch::commit() try {
  const switch_paths paths(folder_);
  fs::create_directory(paths.old_files);
  std::error_code no_links;
  fs::create_symlink(paths.old_files.filename(), paths.current, no_links);

  if (no_links) {
    for (const fs::path& name : names_)
      if (has_entry(folder_ / name)) fs::rename(folder_ / name, paths.old_files / name);
    fs::rename(paths.new_files, paths.current);
  } else {
    for (const fs::path& name : names_)
      if (has_entry(folder_ / name))
        put_behind_link(paths, folder_ / name);
      else if (has_entry(paths.new_files / name))
        put_link(paths, paths.link_for(name), folder_ / name);
    put_link(paths, paths.new_files.filename(), paths.current);
  }
  settle_switch(folder_);
} catch (const fs::filesystem_error& problem) {
  refuse_switch(folder_, problem);
}

void settle_switch(const fs::path& folder) try {
  const switch_paths paths(folder);
  if (!has_entry(paths.root)) return;
  // A folder is listed before it changes, since a listing may otherwise miss entries.
  const auto list = [](const fs::path& parent) {
    return fs::exists(parent) ? std::vector<fs::path>(fs::directory_iterator(parent), {})
                              : std::vector<fs::path>();
  };
  const auto is_our_link = [&](const fs::path& place) {
    return fs::is_symlink(place) && fs::read_symlink(place) == paths.link_for(place.filename());
  };
  for (const fs::path& file : list(has_entry(paths.current) ? paths.current : paths.old_files))
    if (const fs::path place = folder / file.filename(); is_our_link(place))
      replace_link(file, place);
    else if (!has_entry(place))
      fs::rename(file, place);
  for (const fs::path& place : list(folder))
    if (is_our_link(place)) fs::remove(place);

  // The old files go first, since without `current` they would count again. NFS keeps one that is still open.
  std::error_code busy;
  fs::remove_all(paths.old_files, busy);
  if (!busy) fs::remove_all(paths.root, busy);
} catch (const fs::filesystem_error& problem) {
  refuse_switch(folder, problem);
}

}  // namespace tessera::io
