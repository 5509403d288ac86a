// Inputs on which chunked filters commonly fail, for any kind of array.
#pragma once
#include <gtest/gtest.h>
#include <tessera/array.hpp>

namespace tessera::testing {

/// `place(array)` cuts an array into parts of a few elements, and `values(result)` gives a result's elements.
template <class Place, class Values>
void check_hard_filters(Place place, Values values) {
  using reals = std::vector<double>;
  using bytes = std::vector<std::uint8_t>;
  const auto line = []<class T>(const std::vector<T>& some) {
    return array<T>::from(some, {std::ssize(some)});
  };

  const auto sums = [&](border mode) {  // the halo is wider than a part
    return values(convolve(place(line(reals{1, 2, 4, 8, 16, 32, 64})), array<double>::ones({5}), {mode}));
  };
  EXPECT_EQ(sums(border::reflect), (reals{10, 16, 31, 62, 124, 184, 208}));
  EXPECT_EQ(sums(border::mirror), (reals{13, 17, 31, 62, 124, 152, 160}));
  EXPECT_EQ(sums(border::nearest), (reals{9, 16, 31, 62, 124, 184, 240}));
  EXPECT_EQ(sums(border::constant), (reals{7, 15, 31, 62, 124, 120, 112}));
  EXPECT_EQ(sums(border::wrap), (reals{103, 79, 31, 62, 124, 121, 115}));

  const array<double> mixed = line(reals{5, 1, 9, 3, 7, 2, 8, 4});  // an even window reaches further back
  EXPECT_EQ(values(mean_filter(place(mixed), footprint::box(4))), (reals{3, 5, 4.5, 5, 5.25, 5, 5.25, 4.5}));
  EXPECT_EQ(values(median_filter(place(mixed), footprint::box(4))), (reals{5, 5, 5, 7, 7, 7, 7, 4}));

  bytes plateau(21, 0);  // integers neither truncate nor wrap
  std::fill_n(plateau.begin() + 7, 7, 1);
  EXPECT_EQ(values(mean_filter(place(line(plateau)), footprint::box(7))).at(10), 1);
  EXPECT_EQ(values(convolve(place(line(bytes{0, 0, 100, 0, 0})), line(reals{1, -2, 1}))),
            (std::vector<float>{0, 100, -200, 100, 0}));
  EXPECT_EQ(values(gaussian_filter(place(array<std::uint8_t>::full({9, 9}, 255)), 1.5)), bytes(81, 255));
}

/// More tiles than a grid has rows.
template <class Place, class Values>
void check_tall_filters(Place place, Values values) {
  for (const dims& shape : {dims{2'100'000, 3}, dims{70'000, 2, 2}})
    EXPECT_TRUE(values(mean_filter(place(array<std::uint8_t>::ones(shape)), footprint::box(3))) ==
                std::vector<std::uint8_t>(shape.product(), 1));
}

}  // namespace tessera::testing
