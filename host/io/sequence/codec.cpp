#include "host/io/sequence/codec.hpp"

#include <algorithm>
#include <limits>
#include <new>

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include "host/io/sequence/java_data.hpp"

namespace tessera::io::sequence {
namespace {

constexpr std::size_t largest_java_array = std::numeric_limits<std::int32_t>::max();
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
  z_stream& stream = *stream_;
  inflateReset(&stream);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.total_out == largest_java_array) throw malformed("the compressed data holds more than 2 GiB");
    if (stream.total_out == room.size())
      room.resize(std::clamp<std::size_t>(2 * room.size(), 4096, largest_java_array));
    stream.next_out = reinterpret_cast<Bytef*>(room.data()) + stream.total_out;
    stream.avail_out = room.size() - stream.total_out;
    status = ::inflate(&stream, Z_FINISH);
    if (status == Z_BUF_ERROR && stream.avail_out == 0) status = Z_OK;
  }
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_STREAM_END || stream.avail_in > 0)
    throw malformed(fmt::format("the compressed data is damaged: {}",
                                stream.msg != nullptr ? stream.msg : "its length is not the stated one"));
  return {room.data(), stream.total_out};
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
