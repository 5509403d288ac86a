// File-backed arrays give the bits of the operations in memory, which other tests check against oracles.
#include "tests/array/file_support.hpp"
#include "tests/array/hard_filters.hpp"

namespace tessera::testing {
namespace {

namespace fs = std::filesystem;

class FileArrays : public file_array_test {
 protected:
  /// The budgets go down to a few windows, far less than a plane.
  template <class T>
  void check_filters() {
    for (int round = 0; round < rounds(90); ++round) {
      const int rank = roll.between(1, 3);
      const array<T> image = random<T>(roll.shape(rank, rank == 1 ? 600 : rank == 2 ? 50 : 16));
      const int count = roll.between(1, std::min(rank, 2));
      const filter_options options = {all_borders[round % 6], 3, roll.permutation(rank).first(count)};
      const file_array<T> file = stored(image, roll.between(800, 4000) * sizeof(T));
      const footprint window = roll.between(0, 1) == 0
                                   ? footprint::disk(roll.between(0, 3))
                                   : footprint::box(roll.between(1, 6), roll.between(1, 6));
      const array<double> weights = random<double>(roll.shape(count, 4));
      const auto check = [&](auto filter) { expect_same(filter(file), filter(image)); };
      SCOPED_TRACE(round);
      switch (roll.between(0, 5)) {
        case 0: check([&](const auto& in) { return median_filter(in, window, options); }); break;
        case 1: check([&](const auto& in) { return mean_filter(in, window, options); }); break;
        case 2: check([&](const auto& in) { return minimum_filter(in, window, options); }); break;
        case 3: check([&](const auto& in) { return maximum_filter(in, window, options); }); break;
        case 4: check([&](const auto& in) { return gaussian_filter(in, 0.7, options); }); break;
        default: check([&](const auto& in) { return convolve(in, weights, options); });
      }
    }
  }

  template <class T>
  void check_statistics(const array<T>& values, const reduce_options& over, index_t memory) {
    SCOPED_TRACE(to_string(values.shape()) + " along " + to_string(over.axes));
    const file_array<T> file = stored(values, memory);
    expect_same(sum(file, over), sum(values, over));
    expect_same(mean(file, over), mean(values, over));
    expect_same(variance(file, over), variance(values, over));
    expect_same(standard_deviation(file, over), standard_deviation(values, over));
    expect_same(minimum(file, over), minimum(values, over));
    expect_same(maximum(file, over), maximum(values, over));
  }
};

TEST_P(FileArrays, HardCasesHoldInSmallBlocks) {
  const auto values = [&]<class T>(const file_array<T>& result) {
    save_array(path("out.npy"), result);
    return load_array(path("out.npy")).template as<T>().to_vector();
  };
  check_hard_filters(
      [&]<class T>(const array<T>& whole) { return stored(whole, whole.rank() == 1 ? 340 : 600); }, values);
  if (!GetParam().is_cuda())
    check_tall_filters([&](const auto& whole) { return stored(whole, 1 << 20); }, values);
}

TEST_P(FileArrays, AFlatWindowNeedsOnlyAFlatHalo) {
  const array<float> image = random<float>({90, 90});
  expect_same(maximum_filter(stored(image, 8000), footprint::box(1, 81)),
              maximum_filter(image, footprint::box(1, 81)));
}

TEST_P(FileArrays, FiltersMatchUnderEveryBorder) {
  check_filters<std::uint8_t>();
  check_filters<float>();
}

TEST_P(FileArrays, TransposesInAnyOrder) {
  for (int round = 0; round < rounds(60); ++round) {
    const int rank = roll.between(0, 4);
    const array<std::int16_t> values = random<std::int16_t>(roll.shape(rank, rank <= 2 ? 90 : 10));
    const dims order = roll.permutation(rank);
    expect_same(stored(values, roll.between(500, 9000)).transpose(order), values.transpose(order));
  }
}

TEST_P(FileArrays, StepsCanBeChained) {
  const auto steps = [](const auto& image) {
    const auto median = median_filter(image, footprint::disk(2), {border::wrap});
    return mean_filter(median.transpose().template astype<double>(), footprint::box(3), {border::wrap});
  };
  const auto image = random<std::uint16_t>({45, 70});
  const auto streamed = steps(stored(image, 120'000));
  expect_same(streamed, steps(image));
  expect_same(streamed.load(), steps(image));
  expect_same(variance(streamed), variance(steps(image)));
}

TEST_P(FileArrays, StatisticsMatchAlongAnyAxes) {
  for (int round = 0; round < rounds(40); ++round) {
    const int rank = roll.between(1, 4);
    const dims shape = roll.shape(rank, numbers{30'000, 250, 40, 14}[rank - 1]);
    const reduce_options over = {roll.permutation(rank).first(roll.between(0, rank)), round % 3 == 0};
    if (round % 4 == 3)
      check_statistics(random<std::int16_t>(shape), over, roll.between(170'000, 300'000));
    else
      check_statistics(random<double>(shape), over, roll.between(170'000, 400'000));
  }
}

TEST_P(FileArrays, StatisticsMatchAtTheEdgesOfGroups) {
  for (const index_t length : {4096, 4097, 4160, 8191, 8193})
    check_statistics(random<double>({length}), {}, 160'000);
  for (const index_t length : {64, 65, 129}) check_statistics(random<double>({length, 70}), {{0}}, 20'000);
  if (!GetParam().is_cuda()) check_statistics(random<double>({700, 777}), {}, 500'000);
}

TEST_P(FileArrays, TakesEmptyAndBigEndianArrays) {
  const auto empty = array<float>::zeros({3, 0, 2});
  expect_same(mean_filter(stored(empty, 100), footprint::box(3)).transpose(), empty.transpose());
  expect_same(sum(stored(empty, 100), {{1}}), sum(empty, {{1}}));

  save_array(path("a.npy"), array<std::uint16_t>::full({50}, 0x0102));
  std::string bytes = content("a.npy");
  save("a.npy", bytes.replace(bytes.find("<u2"), 1, ">"));
  expect_same(file_array<std::uint16_t>(path("a.npy"), within(100)),
              array<std::uint16_t>::full({50}, 0x0201));
}

TEST_P(FileArrays, TheResultMayReplaceTheInput) {
  const auto values = random<float>({30, 40});
  save_array(path("a.npy"), values);
  const file_array<float> file(path("a.npy"), within(2000));
  save_array(path("a.npy"), file.transpose());
  expect_same(load_array(path("a.npy")).as<float>(), values.transpose());
  expect_same(file.load(), values);
}

TEST_P(FileArrays, RefusalsNameTheCauseAndLeaveTheEarlierOutput) {
  save_array(path("in.npy"), random<float>({40, 40}));
  save("out.npy", "earlier");
  const file_array<float> file(path("in.npy"), within(1000));
  EXPECT_REFUSED(file_array<double>(path("in.npy")), "float32, not float64");
  EXPECT_REFUSED(file.transpose({0, 0}), "twice");
  EXPECT_REFUSED(sum(file, {{2}}), "(40, 40) has no axis 2");
  EXPECT_REFUSED(median_filter(file, footprint::disk(200)), "401 x 401");
  EXPECT_TRUE(
      refuses<memory_error>([&] { save_array(path("out.npy"), mean_filter(file, footprint::box(21))); },
                            {"smallest block", "not 1000"}));

  const auto copy = [&] { save_array(path("out.npy"), file); };
  fs::last_write_time(path("in.npy"), fs::last_write_time(path("in.npy")) + std::chrono::seconds(1));
  EXPECT_TRUE(refuses<file_error>(copy, {"in.npy", "has changed"}));
  fs::resize_file(path("in.npy"), 130);
  EXPECT_TRUE(refuses<file_error>(copy, {"in.npy", "has shrunk"}));
  EXPECT_TRUE(
      refuses<file_error>([&] { file_array<float>(path("in.npy")); }, {"in.npy", "the file has 130"}));
  EXPECT_EQ(content("out.npy"), "earlier");
  EXPECT_EQ(listing().size(), 2);
}

TESSERA_ON_EACH_DEVICE(FileArrays);

}  // namespace
}  // namespace tessera::testing
