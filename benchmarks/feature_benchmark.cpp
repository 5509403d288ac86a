// Prints the median milliseconds of one C++ call on the CPU, for features.py. It works on x.npy and on the
// centers in c.npy.
//
//   feature_benchmark predict METRIC | distances | read FILE | write FILE | convolve
//   feature_benchmark reduce STATISTIC AXIS|all | copy VIEW | FILTER --box|--disk|--sigma SIZE
#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>
#include <print>
#include <string>

#include <benchmark/benchmark.h>
#include <tessera/array.hpp>
#include <tessera/tessera.hpp>

#include "host/runtime/stopwatch.hpp"

namespace {

using namespace tessera;
using words = std::vector<std::string>;
using call = std::function<void()>;
using calls = std::map<std::string, call>;

double median_ms(const call& timed, const call& between = [] {}) {
  timed();
  std::vector<double> times;
  for (const stopwatch all; times.size() < 3 || (all.seconds() < 0.06 && times.size() < 1000);) {
    between();
    const stopwatch one;
    timed();
    times.push_back(1e3 * one.seconds());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void read_and_touch(const std::string& name) {
  const matrix values = read_table(name, {.keep_ids = true}).values;
  const auto* bytes = static_cast<const char*>(values.data());
  for (std::size_t at = 0; at < values.rows() * values.columns() * size_of(values.type()); at += 4096)
    benchmark::DoNotOptimize(char{bytes[at]});
}

/// A mapped file has smaller pages than the peer's array.
matrix in_own_memory(const matrix& mapped) {
  matrix copy(mapped.type(), mapped.rows(), mapped.columns());
  std::memcpy(copy.data(), mapped.data(), mapped.rows() * mapped.columns() * size_of(mapped.type()));
  return copy;
}

double time_table(const words& given) {
  const matrix x = in_own_memory(read_table("x.npy").values);
  if (given[0] == "write")
    return median_ms([&] { write_table(given.at(1), x); }, [&] { std::filesystem::remove(given[1]); });
  const matrix centers = read_table("c.npy").values;
  const execution how = {.device = device::cpu()};
  std::vector<label_t> labels(x.rows());
  const calls all = {
      {"predict", [&] { predict(x, centers, labels, {.metric = parse_metric(given.at(1))}, how); }},
      {"distances", [&] { all_distances(x, centers); }}};
  return median_ms(all.at(given[0]));
}

template <class T>
double time_reduction(const array<T>& x, const words& given) {
  const reduce_options over = {.axes = given.at(2) == "all" ? dims{} : dims{std::stoi(given[2])}};
  const calls all = {{"sum", [&] { sum(x, over); }},      {"mean", [&] { mean(x, over); }},
                     {"var", [&] { variance(x, over); }}, {"std", [&] { standard_deviation(x, over); }},
                     {"min", [&] { minimum(x, over); }},  {"max", [&] { maximum(x, over); }}};
  return median_ms(all.at(given[1]));
}

template <class T>
double time_copy(const array<T>& x, const std::string& view) {
  const index_t height = x.shape()[0];
  const index_t width = x.shape()[1];
  index_list shuffled(height);
  for (index_t row = 0; row < height; ++row) shuffled[row] = row * 7 % height;
  const calls all = {
      {"transpose", [&] { x.transpose().contiguous(); }},
      {"interleave", [&] { x.reshape({height / 3, 3, width}).transpose({0, 2, 1}).contiguous(); }},
      {"crop", [&] { x.slice(range{1, -1}, range{1, -1}).contiguous(); }},
      {"step", [&] { x.slice(range{.step = 2}, range{.step = 3}).contiguous(); }},
      {"reverse", [&] { x.slice(range{.step = -1}, range{.step = -1}).contiguous(); }},
      {"pick", [&] { x.slice(shuffled); }},
      {"concatenate", [&] { x.concatenate(x, 1); }},
      {"astype", [&] { x.template astype<double>(); }},
      {"clip", [&] { x.clip(50, 200); }}};
  return median_ms(all.at(view));
}

template <class T>
double time_array(const array<T>& x, const words& given) {
  if (given[0] == "reduce") return time_reduction(x, given);
  if (given[0] == "copy") return time_copy(x, given.at(1));
  std::vector<double> weights(15);
  std::iota(weights.begin(), weights.end(), 0);
  if (given[0] == "convolve")
    return median_ms([&, kernel = array<double>::from(weights, {3, 5})] { convolve(x, kernel); });
  const int size = std::stoi(given.at(2));
  const footprint window = given[1] == "--disk" ? footprint::disk(size) : footprint::box(size);
  const calls all = {{"median", [&] { median_filter(x, window); }},
                     {"mean", [&] { mean_filter(x, window); }},
                     {"min", [&] { minimum_filter(x, window); }},
                     {"max", [&] { maximum_filter(x, window); }},
                     {"gaussian", [&] { gaussian_filter(x, size); }}};
  return median_ms(all.at(given[0]));
}

double time_call(const words& given) {
  const std::string& name = given.at(0);
  if (name == "read") return median_ms([&] { read_and_touch(given.at(1)); });
  if (name == "predict" || name == "distances" || name == "write") return time_table(given);
  const matrix x = in_own_memory(read_table("x.npy").values);
  const auto time_as = [&]<class T>(T) {
    return time_array(
        array<T>::wrap(x.values<T>().data(), {x.rows(), x.columns()}, {}, {.device = device::cpu()})
            .with_split(0),
        given);
  };
  return x.type() == dtype::uint8 ? time_as(std::uint8_t{}) : time_as(float{});
}

}  // namespace

int main(int argc, char** argv) try {
  std::println("{}", time_call({argv + 1, argv + argc}));
} catch (const std::exception& failure) {
  std::println(stderr, "{}", failure.what());
  return 1;
}
