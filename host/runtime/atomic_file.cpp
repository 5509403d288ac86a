#include "host/runtime/atomic_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera {

namespace fs = std::filesystem;

atomic_file::atomic_file(const fs::path& path, std::string name) : name_(std::move(name)) {
  std::error_code problem;
  destination_ = fs::weakly_canonical(fs::absolute(path, problem), problem);
  if (problem) refuse(problem.message());
  struct stat earlier{};
  replaces_ = stat(destination_.c_str(), &earlier) == 0;
  if (!destination_.has_filename() || S_ISDIR(earlier.st_mode))
    refuse("this is a folder, but a file is needed");
  if (replaces_ && !S_ISREG(earlier.st_mode))
    refuse("this is a pipe or a device, but a plain file is needed");
  if (replaces_ && access(destination_.c_str(), W_OK) != 0) fail();

  while (true) {
    std::uint32_t random = 0;
    if (getrandom(&random, sizeof random, 0) < 0) fail();
    temporary_ = destination_.parent_path() / temporary_name(formatted("{:08x}", random));
    descriptor_ = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                       replaces_ ? earlier.st_mode & ACCESSPERMS : DEFFILEMODE);
    if (descriptor_ < 0) fail();
    // The lock is shared, or just after the rename the file would seem to be open for writing.
    flock(descriptor_, LOCK_SH);  // where there are no locks, nothing is removed either
    if (access(temporary_.c_str(), F_OK) == 0) return;
    close(descriptor_);  // it was taken for abandoned before it was locked
  }
}

atomic_file::~atomic_file() {
  if (descriptor_ < 0) return;
  unlink(temporary_.c_str());
  close(descriptor_);
}

void atomic_file::write_at(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), offset));
    if (count < 0) fail();
    bytes.remove_prefix(count);
    offset += count;
  }
}

void atomic_file::commit_to(const fs::path& place) {
  if (std::rename(temporary_.c_str(), place.c_str()) != 0) fail();
  close(std::exchange(descriptor_, -1));
}

void atomic_file::refuse(std::string_view cause) const {
  throw file_error(place_of({.file = name_}), std::string(cause));
}

void atomic_file::fail() const { refuse(formatted("cannot write: {}", std::strerror(errno))); }

void write_durably(const fs::path& path, std::string_view bytes) {
  atomic_file file(path, path);
  file.write_at(0, bytes);
  flush_to_disk(file.temporary_path());
  file.commit_to(file.destination());
}

std::string temporary_name(std::string_view tag) { return formatted(".tessera-{}.partial", tag); }

bool is_temporary_name(std::string_view name) {
  return name.starts_with(".tessera-") && name.ends_with(".partial");
}

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  // Some file systems cannot do this for a folder.
  const int cause = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
  close(descriptor);
  if (cause != 0)
    throw file_error(place_of({.file = path}), formatted("cannot write: {}", std::strerror(cause)));
}

}  // namespace tessera
