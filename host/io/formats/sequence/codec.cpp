#include "host/io/formats/sequence/codec.hpp"

#include <algorithm>

#include "host/io/formats/sequence/java_data.hpp"
#include "host/runtime/format.hpp"

namespace tessera::io::sequence {
namespace {

/// Holds the widest vector in any form, and 256 of Hadoop's usual blocks.
constexpr std::size_t most_inflated = 256 << 20;
constexpr std::size_t first_room = 64 << 10;

/// Returns the inflated size. Whenever `room` is full, it is written over from its start.
std::size_t inflate_over(inflater& stream, std::string_view packed, std::span<char> room) try {
  std::size_t size = 0;
  for (stream.begin(packed.starts_with(gzip_signature) ? wrapper::gzip : wrapper::zlib); !stream.ended();) {
    size += stream.inflate(packed, room.subspan(size % room.size()));
    if (size > most_inflated)
      throw malformed(formatted("the compressed data holds more than {} MiB", most_inflated >> 20));
  }
  if (!packed.empty()) throw damaged_stream("its length is not the stated one");
  return size;
} catch (const damaged_stream& damage) {
  throw malformed(formatted("the compressed data is damaged: {}", damage.what()));
}

}  // namespace

std::string_view decompress(inflater& stream, std::string_view packed, std::string& room) {
  if (room.size() < first_room) room.resize(first_room);
  const std::size_t size = inflate_over(stream, packed, room);
  if (size > room.size()) {
    room.resize(std::min(size + size / 4, most_inflated));
    inflate_over(stream, packed, room);
  }
  return {room.data(), size};
}

}  // namespace tessera::io::sequence
