#include <cmath>
#include <limits>

#include <hwy/targets.h>

#include "tests/array/hard_filters.hpp"
#include "tests/array/support.hpp"

namespace tessera::testing {
namespace {

using bytes = std::vector<std::uint8_t>;
using reals = std::vector<double>;

struct cell {
  index_t dy;
  index_t dx;
  double value;
};

/// `f(cells of the window)` for each pixel of a 2-D image.
template <class T>
reals naive_filter(const naive<T>& image, footprint window, const filter_options& options,
                   const std::function<double(std::vector<cell>&)>& f) {
  reals result;
  std::vector<cell> cells;
  for_each_index(image.shape, [&](const dims& at) {
    cells.clear();
    for (index_t dy = -(window.height / 2); dy < window.height - window.height / 2; ++dy)
      for (index_t dx = -(window.width / 2); dx < window.width - window.width / 2; ++dx) {
        if (window.is_disk && dy * dy + dx * dx > (window.width / 2) * (window.width / 2)) continue;
        const index_t y = naive_border(at[0] + dy, image.shape[0], options.border);
        const index_t x = naive_border(at[1] + dx, image.shape[1], options.border);
        if (y >= 0 && x >= 0)
          cells.push_back({dy, dx, static_cast<double>(image.values[y * image.shape[1] + x])});
        else if (options.border == border::constant)
          cells.push_back({dy, dx, options.fill});
      }
    result.push_back(f(cells));
  });
  return result;
}

double median_of(std::vector<cell>& cells) {
  const auto middle = cells.begin() + std::ssize(cells) / 2;
  std::ranges::nth_element(cells, middle, {}, &cell::value);
  return middle->value;
}

double weighted_mean(const std::vector<cell>& cells, double sigma) {
  double total = 0;
  double weights = 0;
  for (const cell& c : cells) {
    const double weight = std::exp(-static_cast<double>(c.dy * c.dy + c.dx * c.dx) / (2 * sigma * sigma));
    total += weight * c.value;
    weights += weight;
  }
  return total / weights;
}

reals as_reals(const any_array& values) { return values.astype(dtype::float64).as<double>().to_vector(); }

double largest_error(const any_array& actual, const reals& expected) {
  const reals values = as_reals(actual);
  double error = values.size() == expected.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < values.size(); ++i)
    if (const double difference = std::abs(values[i] - expected[i]); !(difference <= error))
      error = difference;
  return error;
}

template <class T>
void check_against_oracle(const execution& how, int seeds) {
  for (int seed = 0; seed < seeds; ++seed) {
    dice roll(seed);
    const naive<T> dense = roll.values<T>({roll.between(1, 110), roll.between(1, seed % 4 == 0 ? 150 : 30)});
    const array<T> image = roll.scattered(dense, how);
    const footprint windows[] = {footprint::disk(roll.between(0, 7)), footprint::box(3), footprint::box(5),
                                 footprint::box(roll.between(1, 12), roll.between(1, 12)),
                                 footprint::disk(4)};
    const footprint window = windows[seed % 5];
    const filter_options options = {.border = all_borders[seed % 6], .fill = 7};
    SCOPED_TRACE("seed " + std::to_string(seed) + ", " + std::string(to_string(dtype_of<T>)) +
                 to_string(dense.shape));

    const auto oracle = [&](const auto& f) { return naive_filter(dense, window, options, f); };
    EXPECT_EQ(largest_error(median_filter(image, window, options), oracle(median_of)), 0);
    EXPECT_EQ(largest_error(minimum_filter(image, window, options), oracle([](auto& cells) {
                              return std::ranges::min(cells, {}, &cell::value).value;
                            })),
              0);
    EXPECT_EQ(largest_error(maximum_filter(image, window, options), oracle([](auto& cells) {
                              return std::ranges::max(cells, {}, &cell::value).value;
                            })),
              0);

    const double tolerance = std::is_integral_v<T> ? 0.5001 : 1000 * std::numeric_limits<T>::epsilon();
    const array<T> means = mean_filter(image, window, options);
    EXPECT_LE(largest_error(means, oracle([](auto& cells) { return weighted_mean(cells, INFINITY); })),
              tolerance);
    const double sigma = static_cast<double>(roll.between(2, 16)) / 10;
    const array<T> blurred = gaussian_filter(image, sigma, options);
    EXPECT_LE(largest_error(blurred,
                            naive_filter(dense, footprint::box(2 * int(std::lround(4 * sigma)) + 1), options,
                                         [=](auto& cells) { return weighted_mean(cells, sigma); })),
              tolerance);

    const array<T> plain = array<T>::from(dense.values, dense.shape, {.device = device::cpu(), .threads = 1});
    EXPECT_TRUE(same_bits(means.to_vector(), mean_filter(plain, window, options).to_vector()));
    EXPECT_TRUE(same_bits(blurred.to_vector(), gaussian_filter(plain, sigma, options).to_vector()));
  }
}

using Filters = array_test;
TESSERA_ON_EACH_DEVICE(Filters);

// Thirty seeds meet every pair of window and border.
TEST_P(Filters, MatchTheOracleOnUint8) { check_against_oracle<std::uint8_t>(how(), 30); }
TEST_P(Filters, MatchTheOracleOnUint16) { check_against_oracle<std::uint16_t>(how(), 30); }
TEST_P(Filters, MatchTheOracleOnFloat32) { check_against_oracle<float>(how(), 30); }
TEST_P(Filters, MatchTheOracleOnFloat64) { check_against_oracle<double>(how(), 12); }

TEST(FiltersOnEachInstructionSet, GiveTheSameBits) {
  const naive<float> dense = dice(1).values<float>({210, 1100});
  const array<float> floats = array<float>::from(dense.values, dense.shape);
  const auto results = [&] {
    std::vector<reals> all_results;
    for (const dtype type : {dtype::uint8, dtype::uint16, dtype::float32, dtype::float64}) {
      const any_array image = any_array(floats).astype(type);
      for (const any_array& result :
           {median_filter(image, footprint::disk(3)), median_filter(image, footprint::box(4)),
            median_filter(image, footprint::box(5)), minimum_filter(image, footprint::disk(2)),
            median_filter(image, footprint::box(3)), mean_filter(image, footprint::box(7)),
            gaussian_filter(image, 1), image.transpose().contiguous()})
        all_results.push_back(as_reals(result));
    }
    return all_results;
  };
  const std::vector<reals> best = results();
  EXPECT_EQ(best[16], naive_filter(dense, footprint::disk(3), {}, median_of));
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(results() == best) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(FiltersOnEachInstructionSet, SkipNanAndKeepTheFirstOfTwoZeros) {
  constexpr int side = 21;
  constexpr float choices[] = {0.0F, -0.0F, NAN};
  dice roll(5);
  std::vector<float> values(side * side);
  for (float& value : values) value = choices[roll.between(0, 2)];
  const array<float> image = array<float>::from(values, {side, side}, {.device = device::cpu()});
  const filter_options crop = {.border = border::crop};
  const auto first_number_or = [&](double none) {
    const reals firsts =
        naive_filter(naive<float>{{side, side}, values}, footprint::box(3), crop, [=](auto& cells) {
          const auto first = std::ranges::find(cells, 0.0, &cell::value);
          return first == cells.end() ? none : first->value;
        });
    return std::vector<float>(firsts.begin(), firsts.end());
  };
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(same_bits(minimum_filter(image, footprint::box(3), crop).to_vector(), first_number_or(NAN)));
    EXPECT_TRUE(same_bits(maximum_filter(image, footprint::box(3), crop).to_vector(), first_number_or(NAN)));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(FiltersOnTheCpu, SmallWindowsCrossPiecesBothWays) {
  const naive<float> dense = dice(6).values<float>({35, 4101});
  const array<float> image = array<float>::from(dense.values, dense.shape, {.device = device::cpu()});
  for (const border mode : all_borders) {
    const footprint box = footprint::box(mode == border::wrap ? 5 : 3);
    const filter_options options = {.border = mode, .fill = 7};
    EXPECT_EQ(largest_error(median_filter(image, box, options), naive_filter(dense, box, options, median_of)),
              0);
    EXPECT_LE(largest_error(mean_filter(image, box, options),
                            naive_filter(dense, box, options,
                                         [](auto& cells) { return weighted_mean(cells, INFINITY); })),
              1e-4);
  }
}

TEST_P(Filters, WindowsTooLargeForSharedMemory) {
  const naive<std::uint16_t> dense = dice(2).values<std::uint16_t>({9, 11});
  const auto image = array<std::uint16_t>::from(dense.values, dense.shape, how());
  const footprint widest = footprint::box(max_median_window);
  EXPECT_EQ(as_reals(median_filter(image, widest)), naive_filter(dense, widest, {}, median_of));
  EXPECT_LE(largest_error(
                mean_filter(image, widest),
                naive_filter(dense, widest, {}, [](auto& cells) { return weighted_mean(cells, INFINITY); })),
            0.5);
  // Every cell in one bin: the most that a 16-bit count must hold.
  EXPECT_EQ(median_filter(array<std::uint8_t>::full({2, 70}, 9, how()), widest).to_vector(), bytes(140, 9));
}

TEST_P(Filters, RankMedianLeavesOutsidePixelsOut) {
  const filter_options crop = {.border = border::crop};
  EXPECT_EQ(median_filter(vector_of(bytes{10, 20}), footprint::disk(1), crop).to_vector(), (bytes{20, 20}));
  const auto square = array<std::uint8_t>::from(bytes{10, 20, 30, 40, 50, 60, 70, 80, 90}, {3, 3}, how());
  EXPECT_EQ(median_filter(square, footprint::disk(1), crop).to_vector(),
            (bytes{20, 30, 30, 50, 50, 60, 70, 80, 80}));
}

TEST_P(Filters, DisksHaveTheirKnownAreas) {
  const auto impulse = array<float>::zeros({41, 41}, how());
  impulse.slice(20, 20).assign(array<float>::ones({}));
  for (const auto& [radius, area] :
       {std::pair{0, 1}, {1, 5}, {2, 13}, {3, 29}, {5, 81}, {10, 317}, {20, 1257}})
    EXPECT_EQ(sum(maximum_filter(impulse, footprint::disk(radius), {.border = border::constant})).item(),
              area);
}

TEST_P(Filters, BorderModesHaveSciPysMeaning) {
  const auto median = [&](const char* mode) {
    return median_filter(vector_of(bytes{10, 50, 20, 40, 30}), footprint::box(5), {parse_border(mode)})
        .to_vector();
  };
  EXPECT_EQ(median("reflect"), (bytes{20, 20, 30, 30, 30}));
  EXPECT_EQ(median("grid-mirror"), median("reflect"));
  EXPECT_EQ(median("mirror"), (bytes{20, 40, 30, 40, 30}));
  EXPECT_EQ(median("nearest"), (bytes{10, 20, 30, 30, 30}));
  EXPECT_EQ(median("wrap"), (bytes{30, 30, 30, 30, 30}));
  EXPECT_EQ(median("constant"), (bytes{10, 20, 30, 30, 20}));
}

TEST_P(Filters, HardCasesHoldForEveryChunk) {
  for (const index_t length : {1, 2, 3, 4, 6})
    check_hard_filters(
        [&](const auto& whole) {
          return whole.to(how()).with_split(0).chunk({std::min(length, whole.shape()[0])},
                                                     {.axes = {0}, .halo = {6}});
        },
        [](const auto& chunks) { return chunks.unchunk().to_vector(); });
}

TEST_P(Filters, AMeanNeitherOverflowsNorLosesATie) {
  constexpr float lowest = std::numeric_limits<float>::lowest();
  EXPECT_EQ(mean_filter(array<float>::full({4, 4}, lowest, how()), footprint::box(2)).to_vector(),
            std::vector<float>(16, lowest));
  EXPECT_EQ(mean_filter(array<double>::full({1, 1}, 1e308, how()), footprint::disk(3)).item(), 1e308);
  const auto board = array<std::uint8_t>::from(bytes{253, 254, 254, 253}, {2, 2}, how());
  EXPECT_EQ(mean_filter(board, footprint::box(on_gpu() ? 190 : 1000), {border::wrap}).to_vector(),
            bytes(4, 254));
}

/// Every average of `dense` lies within its window's values, and next to the average in long double.
template <class T>
void check_averages(const naive<T>& dense, const filter_options& options, const execution& how) {
  const auto image = array<T>::from(dense.values, dense.shape, how);
  const auto check = [&](const array<T>& result, footprint window, double sigma) {
    const std::vector<T> found = result.to_vector();
    std::size_t at = 0;
    index_t wrong = 0;
    naive_filter(dense, window, options, [&](std::vector<cell>& cells) {
      long double total = 0, size = 0, weights = 0;
      for (const cell& c : cells) {
        const long double weight =
            std::exp(-static_cast<double>(c.dy * c.dy + c.dx * c.dx) / (2 * sigma * sigma));
        total += weight * c.value;
        size += weight * std::abs(c.value);
        weights += weight;
      }
      const auto [lowest, highest] = std::ranges::minmax(cells, {}, &cell::value);
      const long double tolerance = (sizeof(T) == 8      ? 1e-14
                                     : std::isinf(sigma) ? 1e-7
                                                         : 1e-6) *
                                        (size / weights) +
                                    2 * std::numeric_limits<T>::denorm_min();
      const T value = found[at++];
      wrong += !(lowest.value <= value && value <= highest.value &&
                 std::abs(value - total / weights) <= tolerance);
      return 0.0;
    });
    EXPECT_EQ(wrong, 0) << window.height << " x " << window.width << ", sigma " << sigma;
  };
  const array<T> blurred = gaussian_filter(image, 0.7, options);
  check(blurred, footprint::box(7), 0.7);
  EXPECT_TRUE(
      same_bits(blurred.to_vector(), gaussian_filter(image.to({device::cpu()}), 0.7, options).to_vector()));
  for (const footprint window : {footprint::box(3, 6), footprint::disk(2)})
    check(mean_filter(image, window, options), window, INFINITY);
}

/// Bands of equal values, of neighbouring ones, of noise with either sign, and of noise about one value.
template <class T>
void check_averages_at_each_scale(const execution& how) {
  using limits = std::numeric_limits<T>;
  dice roll(9);
  int turn = 0;
  for (const T value : {T(0.1), T(1), T(-1e10 / 3), limits::max(), limits::lowest(), 3 * limits::min(),
                        71 * limits::denorm_min()})
    for (const border mode : {border::crop, all_borders[turn++ % 6]}) {
      SCOPED_TRACE(::testing::Message() << value << ", border " << static_cast<int>(mode));
      naive<T> dense{{36, 9}, {}};
      for (int i = 0; i < 36 * 9; ++i) {
        const T fraction = static_cast<T>(roll.between(-1000, 1000)) / 1000;
        const T bands[] = {value, fraction > T(0.8) ? std::nextafter(value, T(0)) : value, value * fraction,
                           value * (1 - std::abs(fraction) / 8)};
        dense.values.push_back(bands[i / 81]);
      }
      check_averages(dense, {.border = mode, .fill = value}, how);
    }
}

TEST_P(Filters, AveragesOfFloat32StayWithinTheirValues) { check_averages_at_each_scale<float>(how()); }
TEST_P(Filters, AveragesOfFloat64StayWithinTheirValues) { check_averages_at_each_scale<double>(how()); }

TEST_P(Filters, WideAveragesOfEqualValuesAreThatValue) {
  const auto check = [&]<class T>(T value) {
    const auto line = array<T>::full({5}, value, how());
    EXPECT_EQ(mean_filter(line, footprint::box(max_filter_window)).to_vector(), std::vector<T>(5, value));
    EXPECT_EQ(gaussian_filter(line, 8).to_vector(), std::vector<T>(5, value));
    EXPECT_EQ(gaussian_filter(line, 300).to_vector(), std::vector<T>(5, value));
    EXPECT_EQ(mean_filter(array<T>::full({2, 2}, value, how()), footprint::box(101)).to_vector(),
              std::vector<T>(4, value));
  };
  for (const float value : {0.1F, 1e-37F, 1e-43F, std::numeric_limits<float>::max()}) check(value);
  for (const double value : {0.1, 1e-306, 1e-321, std::numeric_limits<double>::max()}) check(value);
}

TEST_P(Filters, AGaussianSpreadsInfinityAndNanNoFartherThanItsWindow) {
  std::vector<float> line(30, 0.1F);
  std::vector<float> expected = line;
  line[5] = -INFINITY;
  line[20] = -NAN;
  std::fill_n(&expected[3], 5, -INFINITY);
  std::fill_n(&expected[18], 5, NAN);
  EXPECT_TRUE(same_bits(gaussian_filter(vector_of(line), 0.5).to_vector(), expected));
}

TEST_P(Filters, AConvolutionsTermsMayLeaveTheRangeOfItsResult) {
  EXPECT_EQ(convolve(vector_of<float>({0x1p127, 0x1p127}), vector_of<double>({-4, 3, 2})).to_vector(),
            std::vector<float>(2, 0x1p127));
  EXPECT_EQ(convolve(vector_of<double>({0x1p1023}), vector_of<double>({-1, 1, 1})).item(), 0x1p1023);
  EXPECT_EQ(convolve(vector_of<float>({0x1p127}), vector_of<double>({1, 1, 1})).item(), INFINITY);
  EXPECT_EQ(convolve(vector_of<float>({0x1p100}), vector_of<double>({0x1p-200})).item(), 0x1p-100);
  EXPECT_EQ(convolve(vector_of<float>({0x1p-100}), vector_of<double>({0x1p200})).item(), 0x1p100);
  EXPECT_EQ(convolve(vector_of<std::int32_t>({(1 << 24) + 1}), vector_of<double>({1})).item(), (1 << 24) + 1);
}

TEST_P(Filters, EveryNanIsTheSameNan) {
  const auto check = [&]<class T>(T nan, T other_nan) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const T choices[] = {1, 2, -infinity, infinity, nan, nan, nan, nan, nan, nan};
    dice roll(10);
    naive<T> dense{{19, 23}, {}};
    std::vector<T> mixed;
    for (int i = 0; i < 19 * 23; ++i) {
      const T value = dense.values.emplace_back(choices[roll.between(i < 200 ? 0 : 3, 9)]);
      mixed.push_back(std::isnan(value) && i % 3 != 0 ? other_nan : value);
    }
    const auto image = array<T>::from(mixed, dense.shape, how());
    for (const border mode : {border::reflect, border::crop, border::constant})
      for (const footprint window : {footprint::box(3), footprint::box(5), footprint::disk(1)}) {
        // `pick` gets the number of the window's cells, and those that are not NaN in ascending order.
        const auto expect = [&](const array<T>& found, const auto& pick) {
          const reals expected = naive_filter(dense, window, {mode, NAN}, [&](std::vector<cell>& cells) {
            const std::size_t count = cells.size();
            std::erase_if(cells, [](const cell& c) { return std::isnan(c.value); });
            std::ranges::sort(cells, {}, &cell::value);
            const std::size_t rank = pick(count, cells.size());
            return rank < cells.size() ? cells[rank].value : NAN;
          });
          EXPECT_TRUE(same_bits(found.to_vector(), std::vector<T>(expected.begin(), expected.end())));
        };
        const filter_options options = {mode, -NAN};
        expect(median_filter(image, window, options), [](auto count, auto) { return count / 2; });
        expect(minimum_filter(image, window, options), [](auto, auto) { return 0; });
        expect(maximum_filter(image, window, options), [](auto, auto numbers) { return numbers - 1; });
      }
  };
  check(NAN, std::bit_cast<float>(0xffc01234));
  check(double{NAN}, -double{NAN});
}

TEST(FiltersOnTheCpu, LargeBoxesOfBytesHaveTheMediansOfWords) {
  const naive<std::uint8_t> dense = dice(8).values<std::uint8_t>({150, 300});
  const auto image = array<std::uint8_t>::from(dense.values, dense.shape);
  for (const border mode : all_borders)
    for (const footprint box :
         {footprint::box(15, 17), footprint::box(16), footprint::box(255, 7), footprint::box(255)})
      EXPECT_EQ(as_reals(median_filter(image, box, {mode, 9})),
                as_reals(median_filter(image.astype<std::uint16_t>(), box, {mode, 9})));
}

TEST_P(Filters, ConvolutionMatchesItsDefinition) {
  for (int seed = 0; seed < 12; ++seed) {
    dice roll(seed);
    const naive<double> image = roll.values<double>(roll.shape(2, 70));
    const naive<double> weights = roll.values<double>(roll.shape(2, 6));
    const filter_options options = {.border = all_borders[seed % 6], .fill = -2};
    const reals expected = naive_filter(image, footprint::box(7), options, [&](auto& cells) {
      double total = 0;
      for (const cell& c : cells) {
        const dims at = {weights.shape[0] / 2 - c.dy, weights.shape[1] / 2 - c.dx};
        if (at[0] >= 0 && at[0] < weights.shape[0] && at[1] >= 0 && at[1] < weights.shape[1])
          total += weights[at] * c.value;
      }
      return total;
    });
    EXPECT_LE(largest_error(convolve(roll.scattered(image, how()), roll.scattered(weights, how()), options),
                            expected),
              1e-9);
  }
}

TEST_P(Filters, WorkOnAnyAxes) {
  dice roll(3);
  const auto photo = roll.scattered(roll.values<std::uint8_t>({20, 30, 3}), how());
  const footprint window = footprint::box(3, 6);
  EXPECT_EQ(median_filter(photo, window, {.axes = {0, 1}}).slice(every, every, 1).to_vector(),
            median_filter(photo.slice(every, every, 1), window).to_vector());
  EXPECT_EQ(mean_filter(photo, window, {.axes = {1, 0}}).to_vector(),
            mean_filter(photo, footprint::box(6, 3), {.axes = {0, 1}}).to_vector());
  for (const index_t axis : {0, 2})
    EXPECT_EQ(maximum_filter(photo, window, {.axes = {axis}}).to_vector(),
              maximum_filter(photo, footprint::box(6, 1), {.axes = {axis, 1}}).to_vector());
}

TEST_P(Filters, ChunksWithoutAHaloAreImagesOfTheirOwn) {
  dice roll(4);
  const auto chunks = roll.scattered(roll.values<float>({2, 23, 31}), how()).chunk({10, 12});
  const auto blurred = gaussian_filter(chunks, 1, {border::wrap});
  for (index_t i = 0; i < chunks.count(); ++i)
    EXPECT_EQ(blurred.at(i).to_vector(), gaussian_filter(chunks.at(i), 1, {border::wrap}).to_vector()) << i;
}

TEST_P(Filters, MoreTilesThanAGridHasRows) {
  check_tall_filters([&](const auto& whole) { return whole.to(how()); },
                     [](const auto& result) { return result.to_vector(); });
}

TEST_P(Filters, NonFiniteFloatsHaveAnOrder) {
  const auto values = vector_of<float>({1, NAN, -INFINITY, 2, INFINITY});
  const footprint three = footprint::box(3);
  EXPECT_EQ(median_filter(values, three).to_vector(), (std::vector<float>{1, 1, 2, 2, INFINITY}));
  EXPECT_EQ(maximum_filter(values, three).to_vector(), (std::vector<float>{1, 1, 2, INFINITY, INFINITY}));
}

TEST_P(Filters, ANanThatArisesHasTheSameBitsEverywhere) {
  const auto values = vector_of<float>({1, 2, 3, 4, INFINITY, -INFINITY, 5, 6, 7, 8});
  const auto means = mean_filter(values, footprint::box(1, 3));
  const std::vector<float> nans(2, NAN);
  EXPECT_TRUE(same_bits(means.slice(range{4, 6}).to_vector(), nans));
  EXPECT_EQ(median_filter(means, footprint::box(1, 5)).to_vector(),
            (std::vector<float>{2, 2, 3, INFINITY, INFINITY, INFINITY, 7, 7, 7, 7}));

  const auto signed_nans = vector_of<float>({-NAN, std::bit_cast<float>(0x7fc01234)});
  EXPECT_TRUE(same_bits(gaussian_filter(signed_nans, 1).to_vector(), nans));
  EXPECT_TRUE(same_bits(signed_nans.astype<float16>().astype<float>().to_vector(), nans));
  EXPECT_EQ(signed_nans.astype<float16>().to_vector().front().bits, 0x7e00);
  const auto wide = values.astype<double>();
  for (const array<double>& result :
       {sum(wide), mean(wide), standard_deviation(wide), sum(values).astype<double>(),
        mean_filter(wide, footprint::box(1, 3)).slice(4)})
    EXPECT_EQ(std::bit_cast<std::uint64_t>(result.item()), 0x7ff8000000000000U);
}

TEST_P(Filters, RefuseBadArguments) {
  const auto image = array<std::uint8_t>::ones({4, 4}, how());
  const footprint box = footprint::box(3);
  EXPECT_REFUSED(parse_border("edge"), "'edge'", "reflect");
  EXPECT_REFUSED(median_filter(image, footprint::disk(128)), "257 x 257", "255");
  EXPECT_REFUSED(median_filter(image, footprint::box(301), {.axes = {0}}), "length is 301", "255");
  EXPECT_REFUSED(median_filter(image.reshape({2, 2, 4}), box, {.axes = {0, 1, 2}}), "no 3-D filters");
  EXPECT_REFUSED(mean_filter(image, footprint::box(0, 3)), "0 x 3");
  EXPECT_REFUSED(mean_filter(image, footprint::disk(-1)), "-1 x -1");
  EXPECT_REFUSED(mean_filter(image, box, {.axes = {0, 2}}), "axis 2", "(4, 4)");
  EXPECT_REFUSED(mean_filter(image, box, {.fill = 256}), "256", "uint8");
  EXPECT_REFUSED(mean_filter(image.slice(0, 0), box), "shape is ()");
  EXPECT_REFUSED(mean_filter(b(), box), "int64");
  EXPECT_REFUSED(gaussian_filter(image, NAN), "sigma is nan");
  EXPECT_REFUSED(convolve(image, array<double>::ones({1, 1, 1})), "(1, 1, 1)");
  EXPECT_EQ(median_filter(array<float>::zeros({0, 4}, how()), box).shape(), (dims{0, 4}));
}

}  // namespace
}  // namespace tessera::testing
