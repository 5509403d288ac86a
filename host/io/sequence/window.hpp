#pragma once
#include <limits>

#include "host/io/input_stream.hpp"

namespace tessera::io::sequence {

/// A file that can be read at any offset, by several threads.
using shared_file = std::shared_ptr<const input_stream>;

/// Checks the signature, and then keeps a pipe or a gzipped file in `space`. Throws `file_error`.
shared_file share(std::shared_ptr<input_stream> file, const std::shared_ptr<spill_space>& space);
shared_file open_shared(const std::filesystem::path& path,
                        const std::shared_ptr<spill_space>& space = make_spill_space(0, {}));

/// A buffer that moves over a file. It reads and never maps, so a file that shrinks is only an error.
class window {
 public:
  explicit window(shared_file file) : file_(std::move(file)) {}

  index_t file_size() const { return file_->size(); }
  /// Nothing from `offset` on is read before it is asked for.
  void read_ahead_to(index_t offset) { horizon_ = offset; }

  /// Valid until the next call. Throws `malformed` if the file ends first.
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
  index_t horizon_ = std::numeric_limits<index_t>::max();
  std::string bytes_;
  index_t begin_ = 0;
  index_t end_ = 0;
};

}  // namespace tessera::io::sequence
