#include "host/io/sequence/codec.hpp"

#include <algorithm>
#include <new>

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include "host/io/sequence/java_data.hpp"

namespace tessera::io::sequence {
namespace {

/// Holds the widest vector in any form, and 256 of Hadoop's usual blocks.
constexpr std::size_t most_inflated = 256 << 20;
constexpr std::size_t first_room = 64 << 10;
constexpr int either_header = 32;

}  // namespace

inflater::inflater()
    : stream_(new z_stream{}, [](z_stream* stream) {
        inflateEnd(stream);
        delete stream;
      }) {
  if (inflateInit2(stream_.get(), either_header + MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

std::string_view inflater::inflate(std::string_view packed, std::string& room) {
  if (room.size() < first_room) room.resize(first_room);
  const std::size_t size = inflate_over(packed, room);
  if (size > room.size()) {
    room.resize(std::min(size + size / 4, most_inflated));
    inflate_over(packed, room);
  }
  return {room.data(), size};
}

std::size_t inflater::inflate_over(std::string_view packed, std::string& room) {
  z_stream& stream = *stream_;
  inflateReset(&stream);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  int status = Z_OK;
  while (status == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = room.size();
    status = ::inflate(&stream, Z_FINISH);
    if (status == Z_BUF_ERROR && stream.avail_out == 0) status = Z_OK;
    if (stream.total_out > most_inflated)
      throw malformed(fmt::format("the compressed data holds more than {} MiB", most_inflated >> 20));
  }
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_STREAM_END || stream.avail_in > 0)
    throw malformed(fmt::format("the compressed data is damaged: {}",
                                stream.msg != nullptr ? stream.msg : "its length is not the stated one"));
  return stream.total_out;
}

std::string deflate(std::string_view raw) {
  uLongf size = compressBound(raw.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(raw.data()),
               raw.size()) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

}  // namespace tessera::io::sequence
