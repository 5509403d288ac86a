#include "host/io/sequence/window.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "host/io/sequence/java_data.hpp"

namespace tessera::io::sequence {
namespace {

/// Stays in a core's cache from the read to the decoding.
constexpr index_t read_bytes = 256 << 10;

}  // namespace

window::window(const std::filesystem::path& path) : name_(path) {
  descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw file_error(fmt::format("{}: {}", name_, std::strerror(errno)));
  file_size_ = lseek(descriptor_, 0, SEEK_END);
}

window::~window() { close(descriptor_); }

void window::require(index_t end) const {
  if (end > file_size_)
    throw malformed(
        fmt::format("the file is cut short: it has {} bytes, but {} are needed", file_size_, end));
}

void window::refuse(index_t offset, std::string_view cause) const {
  throw file_error(fmt::format("{}: byte {}: {}", name_, offset, cause));
}

void window::move_to(index_t offset, index_t count) {
  require(offset + count);
  const index_t size = std::max(count, std::min({offset + read_bytes, horizon_, file_size_}) - offset);
  const index_t kept = begin_ <= offset && offset < end_ ? end_ - offset : 0;
  if (kept > 0) std::memmove(bytes_.data(), bytes_.data() + (offset - begin_), kept);
  if (std::ssize(bytes_) < size) bytes_.resize(size);
  begin_ = offset;
  end_ = offset + kept;
  if (pread(descriptor_, bytes_.data() + kept, size - kept, end_) != size - kept)
    throw malformed("short read");
  end_ = offset + size;
}

}  // namespace tessera::io::sequence
