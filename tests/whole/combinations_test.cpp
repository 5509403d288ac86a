// Draws whole combinations of data, options, format and route, and compares each with the oracle and with one
// CPU thread. TESSERA_COMBINATIONS sets how many each route gets.
#include <random>

#include "host/runtime/format.hpp"
#include "tests/io/scratch.hpp"
#include "tests/whole/route.hpp"

namespace tessera::testing {
namespace {

class dice {
 public:
  explicit dice(unsigned seed) : random_(seed) {}
  int below(index_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(int count) { return below(count) == 0; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

 private:
  std::mt19937 random_;
};

matrix draw_points(dice& roll, index_t most_rows) {
  const dtype type = point_types[roll.below(6)];
  const bool bytes = size_of(type) == 1;
  const double unit = type == dtype::float64 ? roll.among({1.0, 1e-100, 1e100}) : 1;
  const double spread = roll.among({0.0, 0.01, 1.0, 1.0});
  matrix points =
      make_blobs({1 + roll.below(roll.one_in(3) ? 12 : most_rows), roll.among({1, 2, 3, 8, 9, 33, 70}), type,
                  1 + roll.below(20), (bytes ? 5 : unit) * spread, (bytes ? 20 : unit) * roll.among({1, 100}),
                  bytes ? 60 : unit * roll.among({0, 1000}), static_cast<unsigned>(roll.below(1000))});
  if (type == dtype::float32 && roll.one_in(4)) points.values<float>().back() = 1e30F;
  return points;
}

kmeans_options draw_options(dice& roll, const matrix& points) {
  kmeans_options options{
      .k = 1 + roll.below(std::min<index_t>(points.rows(), roll.among({4, 12, 80}))),
      .method = static_cast<method>(roll.below(3)),
      .init = static_cast<seeding>(roll.below(3)),
      .refine = roll.one_in(2),
      .seed = static_cast<std::uint64_t>(roll.below(1000)),
      .max_iterations = roll.among({0, 1, 3, 8}),
      .tolerance = roll.among({0.0, 1e-3, 0.2}),
      .restarts = roll.among({1, 1, 1, 2}),
      .metric = roll.one_in(2) ? metric::euclidean : static_cast<metric>(1 + roll.below(6)),
      .standardize = roll.one_in(4)};
  if (roll.one_in(6)) options.initial_centers = points.view().slice(0, options.k);
  if (roll.one_in(7)) options.last_k = options.k + 1;
  return options;
}

/// One that keeps the type, or none.
std::string draw_format(dice& roll, dtype type) {
  if (type == dtype::bfloat16 || roll.one_in(2)) return "";
  switch (type) {
    case dtype::float64: return roll.among({".npy", ".csv", ".tsv", ".seq", ".idx"});
    case dtype::float32: return roll.among({".npy", ".fvecs", ".fbin", ".idx"});
    case dtype::uint8: return roll.among({".npy", ".bvecs", ".u8bin", ".idx"});
    case dtype::int8: return roll.among({".npy", ".i8bin"});
    default: return ".npy";
  }
}

class Combinations : public with_scratch, public ::testing::WithParamInterface<route> {
 protected:
  void check(unsigned seed) {
    dice roll(seed);
    route way = GetParam();
    way.threads = 1 + roll.below(3);
    way.streamed = way.streamed || (way.ranks.size() > 1 && roll.one_in(2));
    const matrix points = draw_points(roll, way.on_gpu() ? 300 : 3000);
    const kmeans_options options = draw_options(roll, points);
    std::vector<double> weights(roll.one_in(3) ? points.rows() : 0);
    for (double& weight : weights) weight = roll.among({0.0, 0.1, 1.0, 3.0, 1e9});
    const std::string format = draw_format(roll, points.type());
    const int stop_after = roll.one_in(3) && options.last_k == 0 ? 1 + roll.below(12) : 0;
    SCOPED_TRACE(formatted("seed {}: {} x {} {}{}, k = {}, {}, {}", seed, points.rows(), points.columns(),
                           to_string(points.type()), format, options.k, to_string(options.method),
                           to_string(options.metric)));

    memory_source in_memory(points, weights);
    kmeans_model expected;
    const std::string refused = refusal([&] { expected = kmeans(in_memory, options, {device::cpu(), 1}); });
    const auto run = [&] {
      if (format.empty()) return interrupted(way, in_memory, options, stop_after);
      write_table(path("rows" + format), points);
      if (!weights.empty()) write_table(path("weights.npy"), {weights.data(), points.rows(), 1});
      read_options reading = {.keep_ids = true};
      if (format.contains("sv")) reading.decimal = '.';
      file_source files({path("rows" + format)},
                        {.reading = reading, .weights = weights.empty() ? "" : path("weights.npy")});
      return interrupted(way, files, options, stop_after);
    };
    if (expected.centers.rows() == 0) {
      EXPECT_THAT(refused, ::testing::ContainsRegex(
                               "initial_centers|last_k|every weight is 0|is zero|is beyond|underflow"));
      EXPECT_THROW(run(), input_error);
      return;
    }
    ++fitted_;
    expect_exact(points, expected, weights);
    expect_same_bits(run(), expected);
  }

  int fitted() const { return fitted_; }

 private:
  /// Cancels at report number `stop_after`, unless that is 0, and resumes.
  kmeans_model interrupted(const route& way, row_source& source, kmeans_options options,
                           int stop_after) const {
    if (stop_after == 0) return way.fit(source, options);
    std::filesystem::remove(path("state"));
    options.checkpoint = {path("state"), true};
    options.on_progress = [&](const kmeans_progress&) { return --stop_after != 0; };
    try {
      return way.fit(source, options);
    } catch (const cancelled&) {
      return way.fit(source, options);
    }
  }

  int fitted_ = 0;
};
TESSERA_ON_EACH_ROUTE(Combinations);

TEST_P(Combinations, WorkOrAreRefusedByName) {
  TESSERA_NEEDS_ROUTE(GetParam());
  const char* wanted = std::getenv("TESSERA_COMBINATIONS");
  const int count = wanted != nullptr ? std::stoi(wanted) : GetParam().on_gpu() ? 40 : 80;
  // Each route has combinations of its own.
  const auto first =
      static_cast<unsigned>(1'000'000 * (GetParam().name.size() + 100 * GetParam().ranks.size()));
  for (int draw = 0; draw < count && !HasFailure(); ++draw) check(first + draw);
  EXPECT_GT(fitted(), count / 2);
}

}  // namespace
}  // namespace tessera::testing
