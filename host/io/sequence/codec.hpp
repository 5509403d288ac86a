// Hadoop's DefaultCodec (zlib) and GzipCodec.
#pragma once
#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;  // NOLINT: zlib's state

namespace tessera::io::sequence {

inline constexpr std::string_view zlib_codec = "org.apache.hadoop.io.compress.DefaultCodec";
inline constexpr std::string_view gzip_codec = "org.apache.hadoop.io.compress.GzipCodec";

/// Decodes one complete stream of either codec after another.
class inflater {
 public:
  inflater();

  /// The result lies in `room`, which grows only once the whole stream has proved sound. Throws `malformed`.
  std::string_view inflate(std::string_view packed, std::string& room);

 private:
  /// Returns the inflated size. Whenever `room` is full, it is written over from its start.
  std::size_t inflate_over(std::string_view packed, std::string& room);
  std::shared_ptr<z_stream_s> stream_;
};

/// One zlib stream.
std::string deflate(std::string_view raw);

}  // namespace tessera::io::sequence
