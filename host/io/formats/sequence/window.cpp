#include "host/io/formats/sequence/window.hpp"

#include <algorithm>

#include "host/io/formats/sequence/java_data.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io::sequence {
namespace {

/// So many bytes stay in a core's cache from the read to the decoding.
constexpr index_t read_bytes = 256 << 10;
/// More than a reader peeks at, so it never takes the end of what has arrived for the end of the file.
constexpr index_t fetched_ahead = 64;

}  // namespace

void window::require(index_t end) const {
  if (fetch_) fetch_(end + fetched_ahead);
  if (end > file_size())
    throw malformed(formatted("the file is cut short: it has {} bytes, but {} are needed", file_size(), end));
}

void window::refuse(index_t offset, std::string_view cause) const {
  file_->refuse(formatted("byte {}: {}", offset, cause));
}

void window::move_to(index_t offset, index_t count) {
  require(offset + count);
  const index_t size = std::max(count, std::min({offset + read_bytes, horizon_, file_size()}) - offset);
  const index_t kept = begin_ <= offset && offset < end_ ? end_ - offset : 0;
  if (kept > 0) std::memmove(bytes_.data(), bytes_.data() + (offset - begin_), kept);
  if (std::ssize(bytes_) < size) bytes_.resize(size);
  begin_ = offset;
  end_ = offset + kept;
  file_->read_at(end_, bytes_.data() + kept, size - kept);
  end_ = offset + size;
}

}  // namespace tessera::io::sequence
