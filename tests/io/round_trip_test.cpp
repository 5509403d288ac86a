#include <bit>
#include <cmath>

#include <rapidcheck.h>

#include "tests/io/scratch.hpp"

namespace tessera::testing {
namespace {

class RoundTrip : public with_scratch {
 protected:
  /// Writes arbitrary finite bit patterns, with a gap between the rows, and expects the same values back.
  template <class T, class Bits>
  bool keeps(const std::vector<std::string>& endings) {
    return rc::check([&] {
      const std::string name =
          "values" + *rc::gen::elementOf(endings) + (*rc::gen::arbitrary<bool>() ? ".gz" : "");
      const int height = *rc::gen::inRange(1, 40);
      const int width = *rc::gen::inRange(1, 12);
      const int stride = width + *rc::gen::inRange(0, 2);
      std::vector<T> stored;
      std::vector<double> expected;
      for (const std::uint64_t bits : *rc::gen::container<std::vector<std::uint64_t>>(
               height * stride, rc::gen::arbitrary<std::uint64_t>())) {
        const T value = std::bit_cast<T>(static_cast<Bits>(bits));
        const bool visible = std::ssize(stored) % stride < width;
        stored.push_back(std::isfinite(static_cast<double>(value)) ? value : T{});
        if (visible) expected.push_back(static_cast<double>(stored.back()));
      }
      write_table(path(name), {stored.data(), height, width, stride});
      read_options reading = {.keep_ids = true, .type = dtype_of<T>};
      // A first row such as 400,500,650 could as well be a header.
      if (name.contains("sv") || name.contains(".txt")) reading.header = false;
      const table result = read_table(path(name), reading);
      RC_ASSERT(result.values.columns() == width);
      RC_ASSERT(flat(result.values) == expected);
    });
  }
};

TEST_F(RoundTrip, EachFormatKeepsEveryValueOfItsTypes) {
  EXPECT_TRUE((keeps<double, std::uint64_t>({".npy", ".csv", ".tsv", ".txt", ".idx"})));
  EXPECT_TRUE((keeps<float, std::uint32_t>({".npy", ".csv", ".fvecs", ".fbin", ".idx"})));
  EXPECT_TRUE((keeps<float16, std::uint16_t>({".npy", ".csv", ".fvecs"})));
  EXPECT_TRUE((keeps<bfloat16, std::uint16_t>({".npy", ".csv", ".idx"})));
  EXPECT_TRUE((keeps<std::uint8_t, std::uint8_t>({".npy", ".txt", ".bvecs", ".u8bin", "-ubyte"})));
  EXPECT_TRUE((keeps<std::int8_t, std::uint8_t>({".npy", ".csv", ".i8bin", ".idx"})));
  EXPECT_TRUE((keeps<std::int32_t, std::uint32_t>({".npy", ".csv", ".ivecs", ".idx"})));
}

TEST_F(RoundTrip, TextKeepsFloatsThatRoundingTwiceWouldChange) {
  const std::vector<float> values = {7.038531e-26F, -7.038531e-26F};
  write_table(path("a.csv"), {values.data(), 1, 2});
  EXPECT_EQ(rows_of(read_table(path("a.csv"), {.type = dtype::float32}).values),
            (rows{{values[0], values[1]}}));
}

TEST_F(RoundTrip, TextOfManyBlocksStaysInOrder) {
  std::vector<double> values(300'000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sqrt(i);
  write_table(path("a.tsv"), {values.data(), 100'000, 3}, {.threads = 3});
  EXPECT_TRUE(flat(read_table(path("a.tsv")).values) == values);
}

}  // namespace
}  // namespace tessera::testing
