#pragma once
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "host/io/file_stamp.hpp"
#include "host/io/messages.hpp"
#include "host/runtime/spill_store.hpp"

namespace tessera::io {

/// The content of a file or a pipe, inflated if it is gzipped. Every failure is a `file_error` that names it.
class input_stream {
 public:
  explicit input_stream(const std::filesystem::path& path);
  ~input_stream();
  input_stream(const input_stream&) = delete;
  input_stream& operator=(const input_stream&) = delete;

  const std::string& name() const { return name_; }
  /// The path has no HDF5 dataset in it.
  const std::filesystem::path& absolute_path() const { return absolute_; }
  /// Throws `file_error` with the file's name before `cause`.
  [[noreturn]] void refuse(const message& cause) const;

  /// The first `size` bytes, or all if there are fewer. Valid until the next call; not for use after `read`.
  std::string_view head(index_t size);
  /// The first `size` bytes. Refuses a file that ends before them.
  std::string_view header(index_t size);

  /// Refuses a gzip file that is too small to inflate to the `size` bytes that `claim` takes.
  void check_inflates_to(std::size_t size, std::string_view claim) const;

  /// Goes on from the last call, and returns fewer than `size` bytes only at the end.
  index_t read(char* to, index_t size, int threads = 1);
  /// Where `read` goes on. Unless the file is seekable, that must be in its head, before any reading.
  void seek(index_t offset) { position_ = offset; }

  /// Whether it is a plain file, or has been spooled. The calls after `spool` need that.
  bool is_seekable() const { return seekable_; }
  /// Sees the next bytes and their offset before they are kept, and may refuse the file.
  using inspector = std::function<void(std::string_view bytes, index_t offset)>;
  /// Makes it seekable, by keeping all that a pipe or gzip delivers. Not for use after `read`.
  void spool(const std::shared_ptr<spill_space>& space, const inspector& inspect = {});

  /// Does one step of `spool`, and returns false at the end. Until then, `size` and `read_at` cover what has
  /// arrived.
  bool spool_more(const std::shared_ptr<spill_space>& space, const inspector& inspect = {});

  index_t size() const { return size_; }
  /// Several threads may call this at once. It refuses a file that has changed.
  void read_at(index_t offset, void* to, index_t size, int threads = 1) const;
  /// This is `read_at` for many small reads, which one `check_unchanged` must follow.
  void read_unchecked(index_t offset, void* to, index_t size) const;
  /// Refuses a file that was written to since it was opened. One that took its name by a rename does no harm.
  void check_unchanged() const;
  /// Refuses a file that a writer has locked, and keeps such writers away from now on.
  void lock() const;
  /// All bytes, if they are in memory or `may_map`. Writes through the pointer never reach the file.
  std::shared_ptr<char> in_place(bool may_map) const;
  /// Gives back the descriptor. The next call that needs one opens the file again, which counts as changed
  /// if another has taken its name.
  void close() const;

 private:
  class gzip_reader;

  int descriptor() const;
  index_t read_stored(char* to, index_t size);
  index_t read_content(char* to, index_t size);

  std::string name_;
  std::filesystem::path absolute_;  // the working folder may change while the file is closed
  mutable std::mutex reopening_;
  mutable std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  file_stamp opened_;
  std::unique_ptr<gzip_reader> gzip_;
  std::shared_ptr<spill_store> spooled_;
  std::string head_;
  bool seekable_ = false;
  index_t size_ = 0;
  index_t gzip_size_ = 0;  // 0 for a pipe
  index_t position_ = 0;
};

}  // namespace tessera::io
