// PNG files are put together by hand, and JPEG files come from libjpeg's encoder.
#include <cstdio>  // jpeglib.h takes FILE for granted

#include <jpeglib.h>
#include <zlib.h>

#include <tessera/array/file.hpp>

#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string four_bytes(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string png_chunk(const std::string& name, const std::string& content) {
  const std::string named = name + content;
  return four_bytes(content.size()) + named +
         four_bytes(crc32(0, reinterpret_cast<const Bytef*>(named.data()), named.size()));
}

std::string zlib_stored(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, 0);
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
            bytes.size(), Z_NO_COMPRESSION);
  return packed.substr(0, size);
}

struct png_parts {
  std::uint32_t width = 3;
  std::uint32_t height = 2;
  char depth = 8;
  char colour_type = 0;
  char interlace = 0;
  std::string chunks = {};
  std::string pixels = zlib_stored("\0\1\2\3\0\4\5\6"s);

  std::string bytes() const {
    const std::string header =
        four_bytes(width) + four_bytes(height) + std::string{depth, colour_type, 0, 0, interlace};
    return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + chunks + png_chunk("IDAT", pixels) +
           png_chunk("IEND", "");
  }
};

std::string exif_with_orientation(char value, bool big_endian) {
  return big_endian ? "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0"s + value + "\0\0\0\0\0\0"s
                    : "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0"s + value + "\0\0\0\0\0\0\0"s;
}

/// 16 rows of 24 pixels, in blocks of 8 x 8 with the values 10 to 60, which JPEG holds exactly.
std::string jpeg_of_blocks(int channels, bool progressive, const std::string& exif = {}) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  std::string bytes(1 << 16, 0);
  auto* start = reinterpret_cast<unsigned char*>(bytes.data());
  unsigned long size = bytes.size();
  jpeg_mem_dest(&jpeg, &start, &size);
  jpeg.image_width = 24;
  jpeg.image_height = 16;
  jpeg.input_components = channels;
  jpeg.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  if (progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  if (const std::string marker = "Exif\0\0"s + exif; !exif.empty())
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()), marker.size());
  std::vector<JSAMPLE> line(24 * channels);
  for (int row = 0; row < 16; ++row) {
    for (int i = 0; i < 24 * channels; ++i)
      line[i] = i % channels == 3 ? 255 : 10 * (1 + row / 8 * 3 + i / channels / 8);
    JSAMPROW pointer = line.data();
    jpeg_write_scanlines(&jpeg, &pointer, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return bytes.substr(0, size);
}

class Images : public with_scratch {
 protected:
  array<std::uint8_t> decoded(const std::string& bytes) const {
    return load_array(save("image", bytes)).as<std::uint8_t>();
  }
  std::string complaint(const std::string& bytes) const {
    return refusal([&] { decoded(bytes); });
  }

  /// The last channel of the first pixel of each block, divided by `unit`.
  static rows blocks_of(const array<std::uint8_t>& image, index_t side, int unit) {
    const dims shape = image.shape();
    const index_t channels = shape.size() == 3 ? shape[2] : 1;
    rows blocks(shape[0] / side);
    for (index_t row = 0; row < shape[0]; row += side)
      for (index_t column = 0; column < shape[1]; column += side)
        blocks[row / side].push_back(image.data()[(row * shape[1] + column + 1) * channels - 1] /
                                     static_cast<double>(unit));
    return blocks;
  }
};

TEST_F(Images, EveryKindOfPngIsExpanded) {
  EXPECT_THAT(decoded(png_parts{.depth = 1, .pixels = zlib_stored("\0\xa0\0\x40"s)}.bytes()).to_vector(),
              ElementsAre(255, 0, 255, 0, 255, 0));
  EXPECT_THAT(
      decoded(png_parts{.interlace = 1, .pixels = zlib_stored("\0\1\0\3\0\2\0\4\5\6"s)}.bytes()).to_vector(),
      ElementsAre(1, 2, 3, 4, 5, 6));
  png_parts indexed = {.width = 2,
                       .height = 1,
                       .colour_type = 3,
                       .chunks = png_chunk("PLTE", "\1\2\3\4\5\6"),
                       .pixels = zlib_stored("\0\1\0"s)};
  EXPECT_THAT(decoded(indexed.bytes()).to_vector(), ElementsAre(4, 5, 6, 1, 2, 3));
  indexed.chunks += png_chunk("tRNS", "\7");
  EXPECT_THAT(decoded(indexed.bytes()).to_vector(), ElementsAre(4, 5, 6, 255, 1, 2, 3, 7));
}

TEST_F(Images, ABadColourProfileDoesNoHarm) {
  EXPECT_THAT(decoded(png_parts{.chunks = png_chunk("iCCP", "nonsense")}.bytes()).to_vector(),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Images, APngWithAnyByteChangedOrCutIsRefused) {
  const std::string sound = png_parts{.chunks = png_chunk("eXIf", exif_with_orientation(6, true))}.bytes();
  for (std::size_t at = 8; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] ^= 64;
    EXPECT_THAT(complaint(changed), HasSubstr("image: the image is cut short, corrupt")) << at;
    EXPECT_THAT(complaint(sound.substr(0, at)), HasSubstr("the file ends early")) << at;
  }
}

TEST_F(Images, APngMustHoldWhatItsHeaderSays) {
  png_parts changed;
  changed.pixels[8] ^= 64;  // under a right checksum of the chunk, but a wrong one of the pixels
  EXPECT_THAT(complaint(changed.bytes()), HasSubstr("corrupt"));
  EXPECT_THAT(complaint(png_parts{.height = 3}.bytes()), HasSubstr("corrupt"));
  EXPECT_THAT(complaint(png_parts{.width = 40000, .height = 40000}.bytes()),
              HasSubstr("cannot hold 40000 x 40000 pixels"));
}

TEST_F(Images, EveryKindOfJpegIsRead) {
  for (const int channels : {1, 3, 4})
    for (const bool progressive : {false, true}) {
      const auto image = decoded(jpeg_of_blocks(channels, progressive));
      EXPECT_EQ(image.shape(), (channels == 1 ? dims{16, 24} : dims{16, 24, 3}));
      EXPECT_EQ(blocks_of(image, 8, 10), (rows{{1, 2, 3}, {4, 5, 6}})) << channels;
    }
}

TEST_F(Images, AJpegThatIsCutOrHasAGapIsRefused) {
  for (const bool progressive : {false, true}) {
    const std::string bytes = jpeg_of_blocks(3, progressive);
    for (std::size_t size = 3; size < bytes.size(); size += 7)
      EXPECT_THAT(complaint(bytes.substr(0, size)), HasSubstr("cut short")) << size;
  }
  std::string bytes = jpeg_of_blocks(3, /*progressive=*/false);
  EXPECT_THAT(complaint(bytes.erase(bytes.size() - 12, 10)), HasSubstr("Corrupt JPEG"));
}

TEST_F(Images, AreTurnedAsTheirExifDataSays) {
  const std::vector<rows> shown = {
      {{1, 2, 3}, {4, 5, 6}},   {{3, 2, 1}, {6, 5, 4}},   {{6, 5, 4}, {3, 2, 1}},   {{4, 5, 6}, {1, 2, 3}},
      {{1, 4}, {2, 5}, {3, 6}}, {{4, 1}, {5, 2}, {6, 3}}, {{6, 3}, {5, 2}, {4, 1}}, {{3, 6}, {2, 5}, {1, 4}}};
  for (char value = 0; value <= 9; ++value)
    for (const bool big_endian : {false, true}) {
      SCOPED_TRACE(static_cast<int>(value));
      const rows& expected = shown[value >= 1 && value <= 8 ? value - 1 : 0];
      const std::string exif = exif_with_orientation(value, big_endian);
      EXPECT_EQ(blocks_of(decoded(jpeg_of_blocks(3, false, exif)), 8, 10), expected);
      EXPECT_EQ(blocks_of(decoded(png_parts{.chunks = png_chunk("eXIf", exif)}.bytes()), 1, 1), expected);
    }
}

}  // namespace
}  // namespace tessera::testing
