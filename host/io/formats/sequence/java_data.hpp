// The encodings of Java, Hadoop and Mahout: big-endian numbers, two variable-length integers, and two
// strings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <tessera/error.hpp>

#include "host/io/byte_order.hpp"

namespace tessera::io::sequence {

/// Bytes are not what their format says. Whoever knows the file and the offset catches it and adds them.
struct malformed : error {
  using error::error;
};

/// Takes values from the front of some bytes. Every call may throw `malformed`.
class decoder {
 public:
  decoder() = default;
  explicit decoder(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  void expect_end() const {
    if (!rest_.empty()) refuse_excess();
  }

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) refuse_shortage(count);
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T number() {
    return load_big_endian<T>(&bytes(sizeof(T)).front());
  }

  bool flag();
  /// Hadoop's vint, as a length or a count: from 0 to 2^31 - 1.
  std::int32_t vint();
  /// Mahout's varint, in the same range.
  std::int32_t varint();
  /// Hadoop's Text.
  std::string_view text() { return bytes(vint()); }
  /// Java's string, still in modified UTF-8.
  std::string_view utf() { return bytes(number<std::uint16_t>()); }

 private:
  [[noreturn]] void refuse_shortage(std::size_t count) const;
  [[noreturn]] void refuse_excess() const;

  std::string_view rest_;
};

/// The inverse of `decoder`. It appends to a string.
class encoder {
 public:
  explicit encoder(std::string& out) : out_(out) {}

  void bytes(std::string_view raw) { out_ += raw; }
  /// The caller fills the bytes that this appends.
  char* extend(std::size_t count) {
    out_.resize(out_.size() + count);
    return out_.data() + out_.size() - count;
  }

  template <class T>
  void number(T value) {
    store_big_endian(extend(sizeof value), value);
  }

  void vint(std::uint32_t value);
  void varint(std::uint32_t value);
  void text(std::string_view value);
  /// Takes modified UTF-8. Throws `malformed` beyond Java's 65,535 bytes.
  void utf(std::string_view value);

 private:
  std::string& out_;
};

/// A Text and an IntWritable, as keys.
std::string encode_text(std::string_view value);
std::string encode_int(std::int32_t value);

/// Java writes NUL as two bytes, and a character above U+FFFF as two surrogates. Other bytes pass through.
std::string to_modified_utf8(std::string_view utf8);
std::string from_modified_utf8(std::string_view modified);

/// Prints a double as Java does: "1.0", "1.0E-4", "NaN".
std::string java_string(double value);

}  // namespace tessera::io::sequence
