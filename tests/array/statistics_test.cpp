#include <array>
#include <cmath>

#include "tests/array/support.hpp"

namespace tessera::testing {
namespace {

using Statistics = array_test;
TESSERA_ON_EACH_DEVICE(Statistics);

TEST_P(Statistics, WorkedExamples) {
  EXPECT_EQ(sum(b()).item(), 276);
  EXPECT_EQ(mean(b()).item(), 11.5);
  EXPECT_DOUBLE_EQ(variance(b()).item(), 575.0 / 12);
  EXPECT_EQ(mean(b(), {.axes = {0, 1}}).to_vector(), (std::vector<double>{10, 11, 12, 13}));
  EXPECT_EQ(standard_deviation(b(), {.axes = {0}}).to_vector(), std::vector<double>(12, 6));
  EXPECT_EQ(maximum(b(), {.axes = {2}}).to_vector(), (numbers{3, 7, 11, 15, 19, 23}));
  const auto least = minimum(b(), {.axes = {0, 2}, .keep_dims = true});
  EXPECT_EQ(least.shape(), (dims{1, 3, 1}));
  EXPECT_EQ(least.to_vector(), (numbers{0, 4, 8}));
  EXPECT_EQ(sum(counting({3, 1}), {.axes = {0}}).shape(), dims{1});
  EXPECT_REFUSED(sum(b(), {.axes = {3}}), "sum", "axis 3", "(2, 3, 4)");
}

TEST_P(Statistics, TotalsAreWiderThanElements) {
  EXPECT_EQ(sum(array<std::uint8_t>::full({3}, 200, how())).item(), 600U);
  EXPECT_EQ(sum(array<std::int8_t>::full({3}, -100, how())).item(), -300);
  EXPECT_EQ(sum(array<float16>::ones({5000}, how())).item(), 5000.0F);
  EXPECT_EQ(static_cast<float>(maximum(counting<float>({9}).astype<bfloat16>()).item()), 8);
  EXPECT_EQ(variance(vector_of<double>({1e9 + 1, 1e9 + 3})).item(), 1);
}

TEST_P(Statistics, EmptyAxesAndNaN) {
  const auto none = array<float>::zeros({0, 2}, how());
  EXPECT_EQ(sum(none, {.axes = {0}}).to_vector(), (std::vector<float>{0, 0}));
  EXPECT_EQ(mean(none, {.axes = {1}}).shape(), dims{0});
  EXPECT_REFUSED(minimum(none), "minimum", "no elements");
  for (const auto& values : {std::vector<float>{NAN, 1, 2}, {1, 2, NAN}}) {
    EXPECT_TRUE(std::isnan(minimum(vector_of(values)).item()));
    EXPECT_TRUE(std::isnan(maximum(vector_of(values)).item()));
  }
}

TEST_P(Statistics, MatchTheOracleAndOneCpuThreadBitForBit) {
  for (int seed = 0; seed < 40; ++seed) {
    dice roll(seed);
    const int rank = roll.between(1, 4);
    const naive<double> dense =
        roll.values<double>(roll.shape(rank, std::array{40000, 300, 40, 14}[rank - 1]));
    const reduce_options over = {roll.permutation(rank).first(roll.between(1, rank)), true};
    SCOPED_TRACE(to_string(dense.shape) + " over " + to_string(over.axes));

    naive<std::vector<double>> groups = {dense.shape};
    for (const index_t axis : over.axes) groups.shape[axis] = 1;
    groups.values.resize(groups.shape.product());
    for_each_index(dense.shape, [&](const dims& index) {
      dims group = index;
      for (const index_t axis : over.axes) group[axis] = 0;
      groups.values[groups.offset(group)].push_back(dense[index]);
    });

    const array<double> view = roll.scattered(dense, how());
    const auto sums = sum(view, over).to_vector();
    const auto variances = variance(view, over).to_vector();
    const auto minima = minimum(view, over).to_vector();
    ASSERT_EQ(sums.size(), groups.values.size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const std::vector<double>& group = groups.values[i];
      const long double total = std::accumulate(group.begin(), group.end(), 0.0L);
      long double squares = 0;
      for (const double value : group) squares += std::pow(value - total / group.size(), 2);
      ASSERT_NEAR(sums[i], total, 1e-9);
      ASSERT_NEAR(variances[i], squares / group.size(), 1e-9);
      ASSERT_EQ(minima[i], std::ranges::min(group));
    }

    const auto plain =
        array<double>::from(dense.values, dense.shape, {.device = device::cpu(), .threads = 1});
    EXPECT_TRUE(same_bits(sums, sum(plain, over).to_vector()));
    EXPECT_TRUE(
        same_bits(standard_deviation(view, over).to_vector(), standard_deviation(plain, over).to_vector()));
  }
}

}  // namespace
}  // namespace tessera::testing
