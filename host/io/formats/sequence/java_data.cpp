#include "host/io/formats/sequence/java_data.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "host/runtime/format.hpp"

namespace tessera::io::sequence {
namespace {

constexpr std::string_view modified_nul = "\xc0\x80";

std::int32_t checked_count(std::uint64_t value) {
  if (value > std::numeric_limits<std::int32_t>::max())
    throw malformed("a length or count is not from 0 to 2147483647");
  return static_cast<std::int32_t>(value);
}

/// The bits of a UTF-8 sequence of three or four bytes.
char32_t code_of(std::string_view sequence) {
  char32_t code = sequence.front() & (0x7f >> sequence.size());
  for (const char next : sequence.substr(1)) code = code << 6 | (next & 0x3f);
  return code;
}

void append_code(std::string& out, char32_t code) {
  const int continuations = code > 0xffff ? 3 : 2;
  out += static_cast<char>(0xff80 >> continuations | code >> 6 * continuations);
  for (int i = continuations - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

bool starts_with_surrogate(std::string_view text, char32_t lowest) {
  return text.size() >= 3 && text.front() == '\xed' && (code_of(text.substr(0, 3)) & 0xfc00) == lowest;
}

}  // namespace

bool decoder::flag() {
  const auto value = number<std::uint8_t>();
  if (value > 1) throw malformed(formatted("a flag is {}, but must be 0 or 1", value));
  return value == 1;
}

std::int32_t decoder::vint() {
  const auto first = number<std::int8_t>();
  if (first >= -112 || first < -120) return checked_count(static_cast<std::uint64_t>(std::int64_t{first}));
  std::uint64_t value = 0;
  for (const char next : bytes(-112 - first)) value = value << 8 | static_cast<std::uint8_t>(next);
  return checked_count(value);
}

std::int32_t decoder::varint() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 35; shift += 7) {
    const auto next = number<std::uint8_t>();
    value |= std::uint64_t{next & 0x7fU} << shift;
    if (next < 0x80) return checked_count(value);
  }
  throw malformed("a variable-length number has more than 5 bytes");
}

void decoder::refuse_shortage(std::size_t count) const {
  throw malformed(formatted("a field needs {} bytes, but {} are left", count, rest_.size()));
}

void decoder::refuse_excess() const {
  throw malformed(formatted("{} bytes are left after the last field", rest_.size()));
}

void encoder::vint(std::uint32_t value) {
  if (value < 128) return number<std::uint8_t>(value);
  const int size = (std::bit_width(value) + 7) / 8;
  number(static_cast<std::int8_t>(-112 - size));
  for (int i = size - 1; i >= 0; --i) number<std::uint8_t>(value >> 8 * i);
}

void encoder::varint(std::uint32_t value) {
  for (; value >= 0x80; value >>= 7) number<std::uint8_t>(value | 0x80);
  number<std::uint8_t>(value);
}

void encoder::text(std::string_view value) {
  vint(value.size());
  bytes(value);
}

void encoder::utf(std::string_view value) {
  if (value.size() > std::numeric_limits<std::uint16_t>::max())
    throw malformed(formatted("a name has {} bytes, but Java allows 65535", value.size()));
  number<std::uint16_t>(value.size());
  bytes(value);
}

std::string encode_text(std::string_view value) {
  std::string bytes;
  encoder(bytes).text(value);
  return bytes;
}

std::string encode_int(std::int32_t value) {
  std::string bytes;
  encoder(bytes).number(value);
  return bytes;
}

std::string to_modified_utf8(std::string_view utf8) {
  std::string out;
  for (std::size_t at = 0; at < utf8.size(); ++at) {
    if (utf8[at] == '\0') {
      out += modified_nul;
    } else if ((utf8[at] & 0xf8) == 0xf0 && at + 4 <= utf8.size()) {
      const char32_t above = code_of(utf8.substr(at, 4)) - 0x10000;
      append_code(out, 0xd800 | (above >> 10 & 0x3ff));
      append_code(out, 0xdc00 | (above & 0x3ff));
      at += 3;
    } else {
      out += utf8[at];
    }
  }
  return out;
}

std::string from_modified_utf8(std::string_view modified) {
  std::string out;
  while (!modified.empty()) {
    std::size_t taken = 1;
    if (modified.starts_with(modified_nul)) {
      out += '\0';
      taken = 2;
    } else if (starts_with_surrogate(modified, 0xd800) && starts_with_surrogate(modified.substr(3), 0xdc00)) {
      append_code(out, 0x10000 + ((code_of(modified.substr(0, 3)) & 0x3ff) << 10) +
                           (code_of(modified.substr(3, 3)) & 0x3ff));
      taken = 6;
    } else {
      out += modified.front();
    }
    modified.remove_prefix(taken);
  }
  return out;
}

std::string java_string(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  std::array<char, 32> room{};
  const std::string_view shortest(
      room.data(), std::to_chars(room.data(), room.data() + room.size(), value,
                                 plain ? std::chars_format::fixed : std::chars_format::scientific)
                       .ptr);
  std::string text(shortest.substr(0, shortest.find('e')));
  const std::string exponent(shortest.substr(text.size()));
  if (!text.contains('.')) text += ".0";
  return plain ? text : formatted("{}E{}", text, std::stoi(exponent.substr(1)));
}

}  // namespace tessera::io::sequence
