#pragma once
#include <limits>

#include "host/io/input_stream.hpp"

namespace tessera::io::sequence {

/// A file that can be read at any offset, by several threads.
using shared_file = std::shared_ptr<const input_stream>;

/// Lets a file that is still arriving grow to at least so many bytes, unless it ends first.
using fetcher = std::function<void(index_t size)>;

/// A buffer that moves over a file. It reads and never maps, so a file that shrinks is only an error.
class window {
 public:
  window(shared_file file, fetcher fetch) : file_(std::move(file)), fetch_(std::move(fetch)) {}

  index_t file_size() const { return file_->size(); }
  /// Nothing from `offset` on is read before it is asked for.
  void read_ahead_to(index_t offset) { horizon_ = offset; }

  /// The result is valid until the next call. Throws `malformed` if the file ends first.
  std::string_view at(index_t offset, index_t count) {
    if (offset < begin_ || offset + count > end_) move_to(offset, count);
    return {bytes_.data() + (offset - begin_), static_cast<std::size_t>(count)};
  }

  /// Throws `malformed` if the file ends before `end`.
  void require(index_t end) const;
  /// Throws `file_error` with the file's name and the offset before `cause`.
  [[noreturn]] void refuse(index_t offset, std::string_view cause) const;

 private:
  void move_to(index_t offset, index_t count);

  shared_file file_;
  fetcher fetch_;
  index_t horizon_ = std::numeric_limits<index_t>::max();
  std::string bytes_;
  index_t begin_ = 0;
  index_t end_ = 0;
};

}  // namespace tessera::io::sequence
