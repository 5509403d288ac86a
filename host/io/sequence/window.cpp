#include "host/io/sequence/window.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "host/io/sequence/header.hpp"
#include "host/io/sequence/java_data.hpp"

namespace tessera::io::sequence {
namespace {

/// Stays in a core's cache from the read to the decoding.
constexpr index_t read_bytes = 256 << 10;

}  // namespace

shared_file share(std::shared_ptr<input_stream> file, const std::shared_ptr<spill_space>& space) {
  if (!signature.starts_with(file->head(std::ssize(signature))))
    file->refuse("byte 0: this is not a SequenceFile");
  file->spool(space);
  return file;
}

shared_file open_shared(const std::filesystem::path& path, const std::shared_ptr<spill_space>& space) {
  return share(std::make_shared<input_stream>(path), space);
}

void window::require(index_t end) const {
  if (end > file_size())
    throw malformed(
        fmt::format("the file is cut short: it has {} bytes, but {} are needed", file_size(), end));
}

void window::refuse(index_t offset, std::string_view cause) const {
  file_->refuse(fmt::format("byte {}: {}", offset, cause));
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
