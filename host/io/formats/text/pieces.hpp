// A text of any length, seen through a window of a few megabytes.
#pragma once
#include <string_view>

#include <tessera/buffer.hpp>

#include "host/io/input_stream.hpp"

namespace tessera::io {

class text_pieces {
 public:
  /// Begins with a record at byte `offset`, which must lie in the file's head unless the file is seekable.
  text_pieces(input_stream& file, index_t offset, int threads);

  std::string_view text() const { return {window_.as<char>(), static_cast<std::size_t>(size_)}; }
  bool is_last() const { return last_; }
  /// A record that goes beyond this might read otherwise with more text, and is left for the next piece.
  const char* safe_end() const;
  index_t offset_of(const char* at) const { return offset_ + (at - window_.as<char>()); }

  /// Makes the next piece begin at `from`.
  void advance(const char* from);

 private:
  input_stream& file_;
  int threads_;
  buffer window_;
  index_t offset_;
  index_t size_ = 0;
  bool last_ = false;
};

[[noreturn]] void refuse_long_record(const input_stream& file, index_t offset);

/// The first byte from `offset` on that begins a line. The file must be seekable, and `offset` above 0.
index_t line_start_from(const input_stream& file, index_t offset);

/// The lines before byte `offset`, which begins one.
index_t lines_before(input_stream& file, index_t offset);

}  // namespace tessera::io
