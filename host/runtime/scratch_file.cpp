#include "host/runtime/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <tessera/error.hpp>

#include "host/runtime/format.hpp"

namespace tessera {
namespace {

/// The default is not /tmp, which is often held in memory.
std::string default_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

/// Repeats `move(done)` until `size` bytes have gone.
template <class Move>
bool move_all(std::size_t size, Move move) {
  for (std::size_t done = 0; done < size;) {
    errno = EIO;  // a short read or write sets no errno
    const ssize_t moved = move(done);
    if (moved > 0) done += moved;
    if (moved <= 0 && errno != EINTR) return false;
  }
  return true;
}

}  // namespace

scratch_file::scratch_file(std::string folder)
    : folder_(folder.empty() ? default_folder() : std::move(folder)) {
  std::string name = folder_ + "/tessera-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail("create");
  unlink(name.c_str());
}

scratch_file::~scratch_file() { close(descriptor_); }

void scratch_file::write(index_t offset, const void* bytes, std::size_t size) const {
  const auto some = [&](std::size_t done) {
    return pwrite(descriptor_, static_cast<const char*>(bytes) + done, size - done,
                  static_cast<off_t>(offset + done));
  };
  if (!move_all(size, some)) fail("write");
}

void scratch_file::read(index_t offset, void* bytes, std::size_t size) const {
  const auto some = [&](std::size_t done) {
    return pread(descriptor_, static_cast<char*>(bytes) + done, size - done,
                 static_cast<off_t>(offset + done));
  };
  if (!move_all(size, some)) fail("read");
}

void scratch_file::discard(index_t offset, index_t size) const noexcept {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}

void scratch_file::fail(const char* doing) const {
  throw file_error(formatted("{}: cannot {} a scratch file: {}", folder_, doing, std::strerror(errno)));
}

}  // namespace tessera
