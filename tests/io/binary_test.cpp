#include <cmath>
#include <limits>
#include <numeric>

#include <tessera/array/file.hpp>

#include "host/runtime/format.hpp"
#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Binary : public with_scratch {
 protected:
  std::string complaint(const std::string& name, std::string_view bytes) const {
    return refusal([&] { read_table(save(name, bytes)); });
  }

  template <class T>
  std::string written(const std::string& name, const std::vector<T>& values, index_t columns) const {
    write_table(path(name), {values.data(), std::ssize(values) / columns, columns});
    return content(name);
  }
};

std::string npy(std::string_view descr, bool fortran, std::string_view shape, std::string_view data) {
  const std::string header = formatted("{{'descr': '{}', 'fortran_order': {}, 'shape': {}}}\n", descr,
                                       fortran ? "True" : "False", shape);
  return formatted("\x93NUMPY\x01{}{}{}{}{}", '\0', static_cast<char>(header.size()), '\0', header, data);
}

TEST_F(Binary, WritesTheBytesThatEachFormatDefines) {
  const std::vector<std::uint8_t> values = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(written("a.bvecs", values, 3), "\3\0\0\0\1\2\3\3\0\0\0\4\5\6"s);
  EXPECT_EQ(written("a.u8bin", values, 3), "\2\0\0\0\3\0\0\0\1\2\3\4\5\6"s);
  EXPECT_EQ(written("a-idx2-ubyte", values, 3), "\0\0\x08\2\0\0\0\2\0\0\0\3\1\2\3\4\5\6"s);
  EXPECT_EQ(written("a.idx", std::vector<std::int16_t>{0x0102}, 1), "\0\0\x0b\2\0\0\0\1\0\0\0\1\1\2"s);
  EXPECT_EQ(written("a.npy", values, 3),
            "\x93NUMPY\1\0\x76\0{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }"s +
                std::string(58, ' ') + "\n\1\2\3\4\5\6");
}

TEST_F(Binary, IdxFlattensItsTrailingAxes) {
  const table images = read_table(save("images", "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\4"s));
  EXPECT_THAT(images.shape, ElementsAre(2, 1, 2));
  EXPECT_EQ(rows_of(images.values), (rows{{1, 2}, {3, 4}}));
}

TEST_F(Binary, FortranOrderAndBigEndianBecomeNative) {
  std::string data;
  for (int stored = 0; stored < 33 * 2 * 3 * 35; ++stored)
    data += {static_cast<char>(stored >> 8), static_cast<char>(stored)};
  const auto loaded =
      load_array(save("f.npy", npy(">u2", true, "(33, 2, 3, 35)", data))).as<std::uint16_t>().to_vector();
  auto element = loaded.begin();
  for (int a = 0; a < 33; ++a)
    for (int b = 0; b < 2; ++b)
      for (int c = 0; c < 3; ++c)
        for (int d = 0; d < 35; ++d) ASSERT_EQ(*element++, a + 33 * (b + 2 * (c + 3 * d)));
}

TEST_F(Binary, AnyRangeOfAFortranOrderFileIsRead) {
  constexpr int count = 9000;
  constexpr int width = 35;
  std::vector<float> stored(std::size_t{count} * width);
  std::ranges::iota(stored, 0);
  file_source source({save(
      "f.npy", npy("<f4", true, "(9000, 35)", {reinterpret_cast<char*>(stored.data()), 4 * stored.size()}))});
  matrix range(dtype::float32, 8500, width);
  source.read(77, range.rows(), range.data(), nullptr);
  for (int row = 0; row < range.rows(); ++row)
    for (int column = 0; column < width; ++column) ASSERT_EQ(range(row, column), column * count + 77 + row);
}

TEST_F(Binary, NativeNpyIsMappedAndNeverWrittenBack) {
  const std::string before = written("a.npy", std::vector<float>{1, 2, 3, 4}, 2);
  table mapped = read_table(path("a.npy"));
  EXPECT_THAT(content("/proc/self/maps"), HasSubstr(path("a.npy").string()));
  mapped.values.values<float>()[1] = 7;
  EXPECT_EQ(rows_of(read_table(path("a.npy"), {.columns = {"1"}}).values), (rows{{2}, {4}}));
  EXPECT_EQ(content("a.npy"), before);
}

TEST_F(Binary, AHeaderIsNotTrustedOverTheLength) {
  std::string vectors = written("a.fvecs", std::vector<float>(3 * 128, 1), 128);
  EXPECT_THAT(complaint("a.fbin", vectors), HasSubstr("takes 545460846600 bytes, but the file has 1548"));
  EXPECT_THAT(complaint("b.fvecs", vectors.substr(0, 1545)),
              HasSubstr("take 1548 bytes, but the file has 1545"));
  vectors[516] = 127;
  EXPECT_THAT(complaint("c.fvecs", vectors),
              HasSubstr("row 1 (byte 516): the dimension is 127, but row 0 has 128"));
  EXPECT_THAT(complaint("d.fvecs", "\xff\xff\xff\x7f"), HasSubstr("but the file has 4"));
  EXPECT_THAT(complaint("e.fvecs", "\xff\xff\xff\xff"), HasSubstr("the dimension is -1"));
  EXPECT_THAT(complaint("b.fbin", "\0\0\0\0\xff\xff\xff\xff"s), HasSubstr("0 rows of 4294967295 columns"));
  EXPECT_THAT(complaint("a.npy", npy("<f8", true, "(4294967296, 4294967296)", "")),
              HasSubstr("no file can hold"));
  EXPECT_THAT(complaint("b.npy", npy("|u1", false, "(2,)", "abc")), HasSubstr("but the file has"));
  EXPECT_THAT(complaint("c.npy", npy("|u1", false, "(-2,)", "")), HasSubstr("header is damaged"));
  EXPECT_THAT(complaint("d.npy", npy("|u1", false, "(9999999999, 0)", "")), HasSubstr("no columns"));
}

TEST_F(Binary, AFilesOwnWordsCannotBreakAMessage) {
  EXPECT_THAT(complaint("a.seq", "SEQ\6\1k\4a\n\0b"s + std::string(22, '\0')),
              HasSubstr("the values are a??b, but must be"));
}

TEST_F(Binary, EveryCutOfAFileIsRefused) {
  for (const std::string name : {"a.npy", "a.fbin", "a.idx", "a.fvecs", "a.npy.gz"}) {
    const std::string whole = written(name, std::vector<float>{1, 2, 3}, 3);
    for (std::size_t size = 0; size < whole.size(); ++size)
      EXPECT_THAT(complaint(name, whole.substr(0, size)), HasSubstr(name)) << size;
  }
}

TEST_F(Binary, GzipMembersJoinAndDamageIsRefused) {
  std::string packed = written("a.csv.gz", std::vector<double>{1, 2}, 2);
  EXPECT_EQ(rows_of(read_table(save("b.csv.gz", packed + packed)).values), (rows{{1, 2}, {1, 2}}));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(complaint("c.csv.gz", packed), HasSubstr("gzip data is damaged"));
}

TEST_F(Binary, ConversionRoundsFloatsAndRefusesWhatDoesNotFit) {
  const auto converted = [&](auto value, dtype type) {
    written("a.npy", std::vector<decltype(value)>{0, 0, 0, value}, 2);
    return read_table(path("a.npy"), {.type = type}).values(1, 1);
  };
  EXPECT_EQ(converted(0.1, dtype::float32), 0.1F);
  EXPECT_EQ(converted(255.0, dtype::uint8), 255);
  EXPECT_EQ(converted(-0x1p63, dtype::int64), -0x1p63);
  EXPECT_TRUE(std::isinf(converted(HUGE_VAL, dtype::float16)));
  EXPECT_THAT(refusal([&] { converted(300, dtype::uint8); }),
              HasSubstr("a.npy: row 1, column 1: uint8 cannot hold 300"));
  for (const auto& bad : std::vector<std::pair<double, dtype>>{{1.5, dtype::uint8},
                                                               {-1, dtype::uint64},
                                                               {NAN, dtype::int32},
                                                               {0x1p63, dtype::int64},
                                                               {1e300, dtype::float32},
                                                               {65520, dtype::float16}})
    EXPECT_THAT(refusal([&] { converted(bad.first, bad.second); }), HasSubstr("cannot hold")) << bad.first;
  EXPECT_THAT(refusal([&] { converted(std::uint64_t{1} << 63, dtype::int64); }),
              HasSubstr("hold 9223372036854775808"));
}

TEST_F(Binary, LargeIntegersKeepEveryDigit) {
  const std::vector<std::int64_t> values = {std::numeric_limits<std::int64_t>::min(), 9007199254740993};
  written("a.npy", values, 2);
  write_table(path("a.csv"), read_table(path("a.npy")).values);
  EXPECT_EQ(content("a.csv"), "-9223372036854775808,9007199254740993\n");
}

TEST_F(Binary, AFailedWriteLeavesTheEarlierFile) {
  save("a.bvecs", "earlier");
  EXPECT_THAT(refusal([&] { written("a.bvecs", std::vector<float>{1, -1}, 1); }),
              HasSubstr("row 1, column 0"));
  EXPECT_THAT(refusal([&] { written("a.xlsx", std::vector<float>{1}, 1); }), HasSubstr("tells no format"));
  EXPECT_EQ(content("a.bvecs"), "earlier");
  EXPECT_THAT(listing(), ElementsAre("a.bvecs"));
}

}  // namespace
}  // namespace tessera::testing
