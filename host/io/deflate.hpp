// Deflate, as in gzip, PNG and Hadoop's codecs. ISA-L does the work, several times as fast as zlib.
#pragma once
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <tessera/element.hpp>
#include <tessera/error.hpp>

namespace tessera::io {

/// Deflate packs at most this many bytes into one.
inline constexpr index_t best_deflate_ratio = 1032;
inline constexpr std::string_view gzip_signature = "\x1f\x8b\x08";

/// The header and the checksum around a stream.
enum class wrapper { gzip, zlib };

/// Holds just the cause. Whoever knows the file and the offset catches it and adds them.
struct damaged_stream : error {
  using error::error;
};

/// Decodes one stream after another.
class inflater {
 public:
  inflater();
  ~inflater();

  void begin(wrapper kind);
  /// Takes bytes from the front of `packed` until those run out, `to` is full or the stream ends. Returns how
  /// many it wrote. Throws `damaged_stream`, also if `packed` is empty and the stream needs more.
  std::size_t inflate(std::string_view& packed, std::span<char> to);
  bool ended() const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// Encodes one stream.
class deflater {
 public:
  using sink = std::function<void(std::string_view packed)>;

  deflater(wrapper kind, sink take);
  ~deflater();

  void write(std::string_view raw);
  void finish();

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// One zlib stream.
std::string deflate(std::string_view raw);

}  // namespace tessera::io
