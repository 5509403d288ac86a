#include "host/io/formats/text/pieces.hpp"

#include <cstring>

#include "host/io/formats/text/scanner.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io {
namespace {

constexpr index_t bytes_per_thread = 2 << 20;
constexpr index_t step = 1 << 16;

/// `step` bytes and one more, which tells whether a last carriage return is half of a line end.
std::string step_at(const input_stream& file, index_t offset, index_t end) {
  std::string bytes(std::min(step + 1, end - offset), '\0');
  file.read_at(offset, bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace

text_pieces::text_pieces(input_stream& file, index_t offset, int threads)
    : file_(file), threads_(threads), offset_(offset) {
  const index_t capacity = longest_quote + std::clamp(threads, 2, 8) * bytes_per_thread;
  window_ = buffer(file.is_seekable() ? std::min(capacity, file.size() - offset + 1) : capacity);
  file.seek(offset);
  advance(window_.as<char>());
}

const char* text_pieces::safe_end() const { return window_.as<char>() + size_ - (last_ ? 0 : longest_quote); }

void text_pieces::advance(const char* from) {
  const index_t kept = size_ - (from - window_.as<char>());
  offset_ = offset_of(from);
  if (kept > longest_record + longest_quote) refuse_long_record(file_, offset_);
  if (2 * kept > static_cast<index_t>(window_.size()) && !last_) {  // a very long record
    buffer wider(2 * window_.size());
    std::memcpy(wider.data(), from, kept);
    window_ = std::move(wider);
  } else {
    std::memmove(window_.data(), from, kept);
  }
  const auto capacity = static_cast<index_t>(window_.size());
  size_ = kept + file_.read(window_.as<char>() + kept, capacity - kept, threads_);
  last_ = size_ < capacity;
}

void refuse_long_record(const input_stream& file, index_t offset) {
  file.refuse(formatted("byte {}: the line is longer than {} MiB", offset, longest_record >> 20));
}

index_t line_start_from(const input_stream& file, index_t offset) {
  for (index_t at = offset - 1; at < file.size(); at += step) {
    const std::string bytes = step_at(file, at, file.size());
    const char* const start = bytes.data();
    if (std::any_of(start, start + std::min(step, std::ssize(bytes)), is_line_end))
      return at + (next_line(start, start + bytes.size()) - start);
  }
  return file.size();
}

index_t lines_before(input_stream& file, index_t offset) {
  if (!file.is_seekable()) return count_lines(file.head(offset));
  index_t lines = offset > 0 ? 1 : 0;
  for (index_t at = 0; at < offset; at += step) lines += count_lines(step_at(file, at, offset)) - 1;
  return lines;
}

}  // namespace tessera::io
