// zlib is the oracle.
#include "host/io/deflate.hpp"

#include <random>

#include <gtest/gtest.h>
#define ZLIB_CONST
#include <zlib.h>

namespace tessera::io {
namespace {

std::string digits(std::size_t count) {
  std::mt19937 random(count);
  std::string text(count, '0');
  for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
  return text;
}

/// A gzip header gets every optional field.
std::string packed_by_zlib(std::string_view raw, wrapper kind, int level) {
  std::string packed(raw.size() + 1000, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(raw.data()),
                  .avail_in = static_cast<uInt>(raw.size()),
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = static_cast<uInt>(packed.size())};
  deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + (kind == wrapper::gzip ? 16 : 0), 8,
               Z_DEFAULT_STRATEGY);
  Bytef field[] = "some field";
  gz_header header{.extra = field, .extra_len = sizeof field, .name = field, .comment = field, .hcrc = 1};
  if (kind == wrapper::gzip) deflateSetHeader(&stream, &header);
  ::deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string inflated_in_pieces(std::string_view packed, wrapper kind, std::size_t piece) {
  inflater stream;
  std::string raw;
  std::string room(3 * piece, '\0');
  for (stream.begin(kind); !stream.ended();) {
    std::string_view next = packed.substr(0, piece);
    const std::size_t offered = next.size();
    raw.append(room, 0, stream.inflate(next, room));
    packed.remove_prefix(offered - next.size());
  }
  return raw + std::string(packed);
}

TEST(Deflate, AStreamMayArriveInPiecesOfAnySize) {
  for (const std::size_t size : {0, 1, 300, 70000})
    for (const int level : {0, 6})
      for (const std::size_t piece : {1, 2, 3, 7, 11, 64, 1 << 20})
        EXPECT_EQ(inflated_in_pieces(packed_by_zlib(digits(size), wrapper::gzip, level) + "next",
                                     wrapper::gzip, piece),
                  digits(size) + "next")
            << size << ' ' << level << ' ' << piece;
}

TEST(Deflate, WhatFollowsAZlibStreamIsLeft) {
  for (std::size_t size = 0; size < 40; ++size)
    EXPECT_EQ(inflated_in_pieces(packed_by_zlib(digits(size), wrapper::zlib, 6) + "x", wrapper::zlib, 1000),
              digits(size) + "x");
}

TEST(Deflate, EveryCutIsDamage) {
  for (const wrapper kind : {wrapper::gzip, wrapper::zlib}) {
    const std::string packed = packed_by_zlib(digits(200), kind, 6);
    for (std::size_t size = 0; size < packed.size(); ++size)
      EXPECT_THROW(inflated_in_pieces(packed.substr(0, size), kind, 1000), damaged_stream) << size;
  }
}

TEST(Deflate, ZlibReadsWhatIsWritten) {
  for (const std::size_t size : {0, 1, 300, 700000}) {
    const std::string packed = deflate(digits(size));
    std::string raw(size + 1, '\0');
    uLongf length = raw.size();
    ASSERT_EQ(uncompress(reinterpret_cast<Bytef*>(raw.data()), &length,
                         reinterpret_cast<const Bytef*>(packed.data()), packed.size()),
              Z_OK);
    EXPECT_EQ(raw.substr(0, length), digits(size));
  }
}

}  // namespace
}  // namespace tessera::io
