#include "host/io/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <utility>

#include <tessera/error.hpp>

#include "host/io/deflate.hpp"
#include "host/io/file_name.hpp"
#include "host/io/file_stamp.hpp"
#include "host/io/write_lock.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t large_write = 1 << 19;

int open_stream(const fs::path& path) {
  // Opened anew, a redirected file would have a second offset, and the shell would write over the output.
  // A pipe is opened anew, since the inherited end may be set not to wait.
  std::error_code unknown;
  if (const auto inherited = inherited_descriptor(path);
      inherited && !fs::is_fifo(path, unknown) && !fs::is_character_file(path, unknown))
    return fcntl(*inherited, F_DUPFD_CLOEXEC, 0);
  return open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

}  // namespace

void remove_abandoned(const fs::path& folder) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (!is_temporary_name(entry.path().filename().native())) continue;
    const int descriptor = open(entry.path().c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) continue;
    // A lock's name may have passed to another file since it was opened.
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && file_stamp(descriptor) == file_stamp(entry.path()))
      unlink(entry.path().c_str());
    close(descriptor);
  }
}

std::optional<int> inherited_descriptor(const fs::path& path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return {};
  const std::string name = path.filename();
  int descriptor = -1;
  std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return descriptor;
}

bool is_stream(const fs::path& path) {
  std::error_code absent;
  return inherited_descriptor(path) || fs::is_other(path, absent);
}

struct output_file::held_file {
  explicit held_file(const fs::path& path)
      : turn(path.parent_path(), path.filename().native(), write_lock::if_taken::wait),
        stream(std::fopen(path.c_str(), "rbe"), std::fclose),
        stamp(path) {}

  write_lock turn;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream;
  file_stamp stamp;
};

output_file::output_file(fs::path path) : path_(std::move(path)) {
  if (is_gzip_name(path_))
    gzip_ = std::make_unique<deflater>(wrapper::gzip, [this](std::string_view packed) { store(packed); });
  if (!is_stream(path_)) file_.emplace(file_of(path_), path_);
  const int descriptor = file_ ? fcntl(file_->descriptor(), F_DUPFD_CLOEXEC, 0) : open_stream(path_);
  if (descriptor < 0) fail();
  stream_ = fdopen(descriptor, "w");
  if (stream_ != nullptr) return;

  const int cause = errno;
  close(descriptor);
  errno = cause;
  fail();
}

output_file::~output_file() {
  if (stream_ != nullptr) std::fclose(stream_);
}

void output_file::write(std::string_view bytes) { gzip_ ? gzip_->write(bytes) : store(bytes); }

void output_file::reserve(std::int64_t offset, std::size_t size) {
  // Reserved blocks are written sooner. But ext4 then no longer saves them before a rename replaces a file.
  if (file_ && !file_->replaces())
    fallocate(fileno(stream_), FALLOC_FL_KEEP_SIZE, offset, static_cast<off_t>(size));
}

void output_file::store(std::string_view bytes) {
  if (bytes.size() >= large_write) reserve(ftello(stream_), bytes.size());
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

std::int64_t output_file::size() {
  struct stat status{};
  if (std::fflush(stream_) != 0 || fstat(descriptor(), &status) != 0) fail();
  return status.st_size;
}

void output_file::resize(std::int64_t size) {
  if (ftruncate(descriptor(), size) != 0) fail();
}

void output_file::allocate(std::int64_t offset, std::int64_t size) {
  errno = posix_fallocate(descriptor(), offset, size);
  if (errno != 0) fail();
}

void output_file::write_at(std::int64_t offset, std::string_view bytes) {
  if (!file_) refuse("this is a pipe or a device, but a plain file is needed");
  file_->write_at(offset, bytes);
}

std::size_t output_file::read_at(std::int64_t offset, std::span<char> to) const {
  const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor(), to.data(), to.size(), offset));
  if (count < 0) fail();
  return count;
}

const fs::path& output_file::hold_earlier() {
  if (!earlier_) earlier_ = std::make_unique<held_file>(destination());
  if (earlier_->stream && !lock_for_reading(fileno(earlier_->stream.get())))
    refuse("another program has this file open for writing");
  return earlier_->turn.path();
}

void output_file::finish() {
  if (stream_ == nullptr) return;
  if (gzip_) gzip_->finish();
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
}

void output_file::commit_to(const fs::path& place) {
  finish();
  if (earlier_ && earlier_->stamp != file_stamp(destination()))
    refuse("another program has changed this file meanwhile, so it is left as it is");
  if (file_) file_->commit_to(place);
  earlier_.reset();
}

void output_file::refuse(std::string_view cause) const {
  throw file_error(place_of({.file = path_}), std::string(cause));
}

void output_file::fail() const { refuse(formatted("cannot write: {}", std::strerror(errno))); }

}  // namespace tessera::io
