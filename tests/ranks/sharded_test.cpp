// A sharded array gives what the whole array gives on one CPU, which has oracles of its own.
#include <map>
#include <numeric>
#include <random>
#include <sstream>

#include "host/array/sharded/moves.hpp"
#include "tests/array/hard_filters.hpp"
#include "tests/ranks/device_functions.hpp"
#include "tests/ranks/job.hpp"

namespace tessera::testing {
namespace {

array<double> noise(const dims& shape) {
  std::mt19937 random(1);
  std::vector<double> values(shape.product());
  for (double& value : values) value = std::uniform_real_distribution(0.0, 255.0)(random);
  return array<double>::from(values, shape);
}

template <class T>
sharded<T> unevenly(const rank_group& ranks, const array<T>& whole) {
  return {ranks, array<T>(detail::records(whole.raw(), uneven_share(whole.shape()[0], ranks)))};
}

template <class T>
void expect_equal(const array<T>& found, const array<T>& expected) {
  EXPECT_EQ(to_string(found.shape()), to_string(expected.shape()));
  EXPECT_EQ(found.split(), expected.split());
  EXPECT_TRUE(found.to_vector() == expected.to_vector());
}

template <class T>
void expect_equal(const sharded<T>& found, const array<T>& expected) {
  expect_equal(found.all_gather(), expected);
}

TEST_P(Job, ShardsTransposeAndSwap) {
  const array<double> whole = noise({7, 2, 5}).with_split(2);
  on_every_rank([&](const rank_group& ranks) {
    const sharded<double> parts = unevenly(ranks, whole);
    for (const dims& order : {dims{}, dims{0, 2, 1}, dims{1, 0, 2}, dims{2, 0, 1}})
      expect_equal(parts.transpose(order), whole.transpose(order));
    expect_equal(parts.swap({0}, {0}), whole.swap({0}, {0}));
    EXPECT_LE(parts.transpose().own().shape()[0], (5 + ranks.size() - 1) / ranks.size());
    expect_refusal([&] { parts.transpose({0, 0, 1}); }, "transpose");
    if (ranks.size() > 1)
      expect_refusal([&] { sharded<double>(ranks, noise({1, ranks.rank()})); },
                     "disagree on the extents after the first");
  });
}

TEST_P(Job, ShardsAreFilteredWithoutSeams) {
  const array<float> whole = noise({13, 6}).astype<float>();
  const array<std::uint8_t> bytes = noise({13, 6}).astype<std::uint8_t>();
  const array<double> weights = noise({4, 3});
  on_every_rank([&](const rank_group& ranks) {
    const sharded<float> parts = unevenly(ranks, whole);
    for (const char* name : {"wrap", "mirror", "reflect", "nearest", "constant", "crop"}) {
      SCOPED_TRACE(name);
      const filter_options options = {.border = parse_border(name), .fill = 3};
      // The halos are wider than some parts, and then than the array.
      for (const footprint window : {footprint::box(8, 3), footprint::box(31, 1)})
        expect_equal(mean_filter(parts, window, options), mean_filter(whole, window, options));
      if (on_gpu() && options.border == border::mirror) break;
    }
    const auto small = sharded<std::uint8_t>::split(ranks, bytes);
    expect_equal(median_filter(small, footprint::box(3)), median_filter(bytes, footprint::box(3)));
    expect_equal(convolve(small, weights), convolve(bytes, weights));
    expect_equal(gaussian_filter(parts, 0.6), gaussian_filter(whole, 0.6));
  });
}

TEST_P(Job, HardFiltersHoldOnShards) {
  on_every_rank([&](const rank_group& ranks) {
    const auto place = [&](const auto& whole) { return unevenly(ranks, whole); };
    const auto values = [](const auto& parts) { return parts.to_vector(); };
    check_hard_filters(place, values);
    if (!on_gpu()) check_tall_filters(place, values);
  });
}

array<int> counting(const dims& shape) {
  std::vector<int> values(shape.product());
  std::ranges::iota(values, 0);
  return array<int>::from(values, shape);
}

TEST_P(Job, FunctionsSeeTheirPlaceInTheWholeArray) {
  on_every_rank([&](const rank_group& ranks) {
    EXPECT_EQ(positions_by_stencil(unevenly(ranks, counting({8}))).to_vector(),
              (std::vector{-1, 1, 2, 3, 4, 5, 6, 7}));
    EXPECT_EQ(record_numbers(unevenly(ranks, counting({5, 2, 1}).with_split(2))).to_vector(),
              counting({10}).to_vector());
  });
}

TEST_P(Job, AFilterMayEmptySomeShards) {
  on_every_rank([&](const rank_group& ranks) {
    const sharded<int> high = values_from(unevenly(ranks, counting({10})), 7);
    EXPECT_EQ(minimum(high).item(), 7);
    EXPECT_EQ(maximum(high).item(), 9);
    EXPECT_EQ(mean(high).item(), 8);
    EXPECT_NEAR(standard_deviation(high).item(), 0.816497, 1e-6);

    const sharded<int> rows = rows_with_sums_above(unevenly(ranks, counting({2, 3, 2}).with_split(2)), 8);
    expect_equal(rows, counting({6, 2}).slice(range{2}));
    EXPECT_EQ(sum(rows, {{1}}).to_vector(), (std::vector<std::int64_t>{9, 13, 17, 21}));
  });
}

TEST_P(Job, ShardsReduceAlikeOnAnyRanks) {
  const array<double> whole = noise({45, 3, 2});
  const array<std::int32_t> integers = whole.astype<std::int32_t>();
  for (const reduce_options& over : {reduce_options{}, reduce_options{{0, 2}, true}, reduce_options{{1}}}) {
    array<double> alone;
    run_on_each({device::cpu()},
                [&](const rank_group& one) { alone = standard_deviation(sharded(one, whole), over); });
    EXPECT_THAT(alone.to_vector(), ::testing::Pointwise(::testing::DoubleNear(1e-11),
                                                        standard_deviation(whole, over).to_vector()));
    on_every_rank([&](const rank_group& ranks) {
      expect_equal(standard_deviation(unevenly(ranks, whole), over), alone);
      const sharded<std::int32_t> parts = unevenly(ranks, integers);
      expect_equal(sum(parts, over), sum(integers, over));
      expect_equal(mean(parts, over), mean(integers, over));
      expect_equal(minimum(parts, over), minimum(integers, over));
    });
  }
  on_every_rank([&](const rank_group& ranks) {
    const sharded nothing(ranks, array<double>());
    EXPECT_EQ(sum(nothing).item(), 0);
    expect_refusal([&] { maximum(nothing); }, "no elements");
    expect_refusal([&] { mean(nothing); }, "no elements");
  });
}

TEST_P(Job, ItemsAreGeneratedMappedAndReducedByKey) {
  constexpr index_t count = 150;
  std::vector<tally> items;
  std::map<int, tally> totals;
  for (index_t i = 0; i < count; ++i) {
    const tally item = items.emplace_back(tally_number(i));
    if (const auto [total, is_new] = totals.emplace(item.key, item); !is_new)
      total->second = append(total->second, item);
  }
  std::vector<tally> alone;
  run_on_each({device::cpu()}, [&](const rank_group& one) {
    alone = append_by_key(generate_tallies(one, count)).to_vector();
  });
  ASSERT_EQ(alone.size(), totals.size());
  for (auto found = alone.begin(); const auto& [key, total] : totals) {
    EXPECT_EQ(std::tie(found->key, found->count, found->digits), std::tie(key, total.count, total.digits));
    EXPECT_NEAR(found++->sum, total.sum, 1e-12);
  }

  on_every_rank([&](const rank_group& ranks) {
    const sharded<tally> generated = generate_tallies(ranks, count);
    EXPECT_EQ(generated.first(), (count * ranks.rank() + ranks.size() - 1) / ranks.size());
    EXPECT_TRUE(generated.to_vector() == items);
    const sharded<tally> uneven = unevenly(ranks, array<tally>::from(items, {count}));
    EXPECT_TRUE(append_by_key(uneven).to_vector() == alone);
    EXPECT_EQ(add_windows_of_counts(uneven), 4 * count - 4);
    EXPECT_TRUE(append_by_key(generate_tallies(ranks, 0)).to_vector().empty());
  });
}

TEST_P(Job, ItemsAreSampledAndPrinted) {
  const auto numbers = array<int>::from(std::vector{0, 1, 2, 3, 4}, {5});
  std::map<std::vector<int>, int> pairs;
  std::vector<int> last_pair;
  run_on_each({device::cpu()}, [&](const rank_group& one) {
    for (int seed = 0; seed < 1000; ++seed)
      ++pairs[last_pair = sharded(one, numbers).sample(2, seed).to_vector()];
  });
  EXPECT_EQ(pairs.size(), 10);
  for (const auto& [pair, times] : pairs) EXPECT_NEAR(times, 100, 40);

  on_every_rank([&](const rank_group& ranks) {
    const sharded<int> parts = unevenly(ranks, numbers);
    EXPECT_EQ(parts.sample(2, 999).to_vector(), last_pair);
    expect_equal(parts.sample(9), numbers);
    std::ostringstream text;
    print(sharded<int>::split(ranks, numbers.slice(range{3})), "x", text);
    print(parts.sample(0), "", text);
    EXPECT_EQ(text.str(), ranks.rank() > 0
                              ? ""
                              : "x --- Begin DIA.Print() --- size=2\nx[0]: 3\nx[1]: 4\n"
                                "x --- End DIA.Print() --- size=2\n"
                                "--- Begin DIA.Print() --- size=0\n--- End DIA.Print() --- size=0\n");
  });
}

}  // namespace
}  // namespace tessera::testing
