#include <cmath>

#include <gtest/gtest.h>
#include <tessera/tessera.hpp>

namespace tessera {
namespace {

template <class T>
void expect_nearest_even(std::uint16_t infinity) {
  for (std::uint16_t bits = 0; bits + 1 < infinity; ++bits) {
    const auto low = static_cast<double>(T{bits});
    const auto high = static_cast<double>(T{static_cast<std::uint16_t>(bits + 1)});
    const double middle = (low + high) / 2;
    ASSERT_EQ(T::nearest(low).bits, bits);
    ASSERT_EQ(T::nearest(-low).bits, bits | 0x8000);
    ASSERT_EQ(T::nearest(std::nextafter(middle, low)).bits, bits);
    ASSERT_EQ(T::nearest(middle).bits, bits + bits % 2);
    ASSERT_EQ(T::nearest(std::nextafter(middle, high)).bits, bits + 1);
  }
  EXPECT_EQ(T::nearest(1e300).bits, infinity);
  EXPECT_EQ(static_cast<double>(T{infinity}), INFINITY);
  EXPECT_TRUE(std::isnan(static_cast<double>(T::nearest(NAN))));
}

TEST(Element, Float16RoundsToNearestEven) {
  EXPECT_EQ(static_cast<double>(float16{0x0001}), 0x1p-24);
  EXPECT_EQ(static_cast<double>(float16{0xc100}), -2.5);
  EXPECT_EQ(static_cast<double>(float16{0x7bff}), 65504);
  expect_nearest_even<float16>(0x7c00);
}

TEST(Element, Bfloat16RoundsToNearestEven) {
  EXPECT_EQ(static_cast<double>(bfloat16{0xc020}), -2.5);
  expect_nearest_even<bfloat16>(0x7f80);
}

TEST(Element, NamesMatchTypes) {
  EXPECT_EQ(to_string(dtype_of<float>), "float32");
  EXPECT_EQ(parse_dtype("int8"), dtype_of<std::int8_t>);
  EXPECT_EQ(size_of(parse_dtype("bfloat16")), 2U);
  EXPECT_THROW(parse_dtype("float"), input_error);
}

}  // namespace
}  // namespace tessera
