#include "kernels/common/kmeans/exact_sum.hpp"

#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "kernels/common/kmeans/validate.hpp"

namespace tessera::kernels {
namespace {

TEST(ExactSum, WhatIsAddedAndTakenAwayLeavesNoTrace) {
  EXPECT_TRUE(rc::check([] {
    const auto any_double = rc::gen::apply(
        [](std::int64_t digits, int shift) { return std::ldexp(static_cast<double>(digits), shift); },
        rc::gen::arbitrary<std::int64_t>(), rc::gen::resize(100, rc::gen::inRange(-1130, 800)));
    const double kept = *any_double;
    const auto passing = *rc::gen::container<std::vector<double>>(any_double);
    value_stats found;
    found.add(kept);
    for (const double value : passing) found.add(value);

    const limb_grid grid = limb_grid::covering(found.range(), index_t{1} << *rc::gen::inRange(9, 41));
    std::vector<std::int64_t> limbs(grid.count);
    const auto add = [&](double value) {
      grid.split(value, [&](int limb, std::int64_t digit) { limbs[limb] += digit; });
    };
    for (const double value : passing) add(value);
    add(kept);
    for (const double value : passing) add(-value);
    RC_ASSERT(grid.total(limbs.data()).high == kept);
    RC_ASSERT(grid.total(limbs.data()).low == 0);
  }));
}

TEST(ExactSum, LimbsHoldTheirStatedNumberOfTerms) {
  constexpr index_t terms = (index_t{1} << 40) - 1;
  const limb_grid grid = limb_grid::covering({-52, 1}, terms);
  std::vector<std::int64_t> limbs(grid.count);
  const double value = 0x1.5555555555555p0;
  grid.split(value, [&](int limb, std::int64_t digit) {
    ASSERT_FALSE(__builtin_mul_overflow(digit, terms, &limbs[limb]));
  });
  EXPECT_EQ(divide(grid.total(limbs.data()), {static_cast<double>(terms)}).high, value);
}

TEST(ExactSum, NarrowsToFloatWithOneRounding) {
  constexpr double tie = 1 + 0x1p-24;
  EXPECT_EQ(to_float({tie, 0}), 1.0F);
  EXPECT_EQ(to_float({tie, 0x1p-80}), 1 + 0x1p-23F);
  EXPECT_EQ(to_float({-tie, -0x1p-80}), -1 - 0x1p-23F);
  EXPECT_EQ(to_float({tie + 0x1p-23, -0x1p-80}), 1 + 0x1p-23F);
}

}  // namespace
}  // namespace tessera::kernels
