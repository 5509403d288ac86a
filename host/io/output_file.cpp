#include "host/io/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include <fmt/core.h>
#include <zlib.h>
#include <tessera/error.hpp>

#include "host/io/file_name.hpp"

namespace tessera::io {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view temporary_prefix = ".tessera-";
constexpr std::string_view temporary_suffix = ".partial";

}  // namespace

void remove_abandoned(const fs::path& folder) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(temporary_prefix) || !name.ends_with(temporary_suffix)) continue;
    const int descriptor = open(entry.path().c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
    close(descriptor);
  }
}

bool is_stream(const fs::path& path) {
  std::error_code absent;
  return path == "/dev/stdout" || path.parent_path() == "/dev/fd" || fs::is_other(path, absent);
}

output_file::output_file(fs::path path) : path_(std::move(path)) {
  const int descriptor =
      is_stream(path_) ? open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : open_temporary();
  if (descriptor < 0) fail();
  // Level 1, because numbers gain little from a longer search; "T" passes the bytes through.
  stream_ = gzdopen(descriptor, is_gzip_name(path_) ? "wb1" : "wbT");
  if (stream_ == nullptr) {
    close(descriptor);
    if (lock_ >= 0) close(lock_);
    unlink(temporary_.c_str());
    refuse("zlib cannot start");
  }
}

output_file::~output_file() {
  if (stream_ != nullptr) gzclose(stream_);
  if (!committed_ && !temporary_.empty()) unlink(temporary_.c_str());
  if (lock_ >= 0) close(lock_);
}

int output_file::open_temporary() {
  std::error_code problem;
  target_ = fs::weakly_canonical(fs::absolute(file_of(path_), problem), problem);
  if (problem) refuse(problem.message());
  struct stat earlier {};
  const bool replaces = stat(target_.c_str(), &earlier) == 0;
  if (!target_.has_filename() || S_ISDIR(earlier.st_mode)) refuse("this is a folder, but a file is needed");
  if (replaces && access(target_.c_str(), W_OK) != 0) fail();

  lock_ = create_locked(replaces ? earlier.st_mode & ACCESSPERMS : DEFFILEMODE);
  return fcntl(lock_, F_DUPFD_CLOEXEC, 0);
}

int output_file::create_locked(unsigned mode) {
  while (true) {
    temporary_ = target_.parent_path() /
                 fmt::format("{}{:08x}{}", temporary_prefix, std::random_device{}(), temporary_suffix);
    const int descriptor = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0) fail();
    flock(descriptor, LOCK_EX);  // where there are no locks, nothing is removed either
    if (access(temporary_.c_str(), F_OK) == 0) return descriptor;
    close(descriptor);  // it was taken for abandoned before it was locked
  }
}

void output_file::write(std::string_view bytes) {
  if (!bytes.empty() && gzfwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

void output_file::finish() {
  if (stream_ != nullptr && gzclose(std::exchange(stream_, nullptr)) != Z_OK) fail();
}

void output_file::commit() {
  finish();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  committed_ = true;
  if (lock_ >= 0) close(std::exchange(lock_, -1));
}

void output_file::refuse(std::string_view cause) const {
  throw file_error(fmt::format("{}: {}", path_.string(), cause));
}

void output_file::fail() const { refuse(fmt::format("cannot write: {}", std::strerror(errno))); }

}  // namespace tessera::io
