// The parts that messages about files are made of.
#pragma once
#include <algorithm>
#include <string>
#include <string_view>

#include <tessera/error.hpp>

namespace tessera::io {

/// The place of an error that concerns a file as a whole.
inline error_place in_file(std::string path, errc code = errc::other) {
  return place_of({.code = code, .file = std::move(path)});
}

/// Replaces each control character by a question mark.
inline std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

/// Puts a file's text in quotes and on one line, and cuts it short if it is long.
inline std::string quote(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 48);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;  // whole characters
  return "'" + on_one_line(std::string(text.substr(0, length))) + (length < text.size() ? "...'" : "'");
}

}  // namespace tessera::io
