// Hadoop's DefaultCodec (zlib) and GzipCodec.
#pragma once
#include <string>
#include <string_view>

#include "host/io/deflate.hpp"

namespace tessera::io::sequence {

inline constexpr std::string_view zlib_codec = "org.apache.hadoop.io.compress.DefaultCodec";
/// This is another name for the default codec.
inline constexpr std::string_view deflate_codec = "org.apache.hadoop.io.compress.DeflateCodec";
inline constexpr std::string_view gzip_codec = "org.apache.hadoop.io.compress.GzipCodec";

/// Decodes one complete stream of either codec. The result lies in `room`, which grows only once the whole
/// stream has proved sound. Throws `malformed`.
std::string_view decompress(inflater& stream, std::string_view packed, std::string& room);

}  // namespace tessera::io::sequence
