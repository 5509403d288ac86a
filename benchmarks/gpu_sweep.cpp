// Times every row of kernels/cuda/tuning.hpp that the GPU runs, and fails unless all give the same labels.
//
//   gpu_sweep                                             the GPU shapes of shapes.json, on Gaussian rows
//   gpu_sweep ROWS COLUMNS TYPE K ITERATIONS [TUNING]     one shape, and one row if it is named
#include <algorithm>
#include <charconv>
#include <chrono>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <tessera/tessera.hpp>

#include "benchmarks/gaussian_rows.hpp"
#include "host/kmeans/fit.hpp"
#include "kernels/cuda/tuning.hpp"

namespace {

using namespace tessera;
namespace tuning = kernels::cuda::tuning;

struct shape {
  int rows;
  int columns;
  dtype type;
  int k;
  int iterations = 6;
};

struct outcome {
  double milliseconds;  ///< the median iteration
  std::vector<label_t> labels;
};

outcome run(const shape& size, matrix_view points, matrix_view centers, std::string_view tuned) {
  alone ranks;
  job work(resolve({device::cuda()}, nullptr), ranks);
  work.gpu_tuning = tuned;

  // Every iteration ends in a wait for the GPU. The first also holds the preparation.
  using clock = std::chrono::steady_clock;
  std::vector<double> times;
  clock::time_point last = clock::now();
  const auto note = [&](const kmeans_progress&) {
    const clock::time_point now = clock::now();
    times.push_back(std::chrono::duration<double, std::milli>(now - std::exchange(last, now)).count());
    return true;
  };
  memory_source source(points);
  kmeans_model model = fit(
      work, source,
      {.initial_centers = centers, .max_iterations = size.iterations, .tolerance = 0, .on_progress = note});
  std::ranges::sort(times);
  return {times.at((times.size() - 1) / 2), std::move(model.labels)};
}

/// Prints a line for each row of the table, and returns whether all agree.
bool sweep(const shape& size, std::string_view only = {}) {
  const queue on(resolve({device::cuda()}, nullptr));
  const int sm = gpu::describe(on.where().ordinal).compute_capability;
  const matrix values = gaussian_rows(size.type, size.rows, size.columns);
  const buffer resident =
      on.allocate<std::byte>(index_t{size.rows} * size.columns * static_cast<index_t>(size_of(size.type)));
  on.copy(resident.data(), values.data(), resident.size());
  const matrix_view points(resident.data(), size.type, size.rows, size.columns);

  const bool direct = tuning::direct_wins(size.k, size.columns);
  const std::string_view first = tuning::choose_screen_row(only, sm, size.k).name;
  std::vector<std::string_view> names{first};
  for (const tuning::screen_row& row : tuning::screen_rows)
    if (only.empty() && !direct && row.runs_on(sm) && row.name != first) names.push_back(row.name);

  std::vector<label_t> expected;
  bool all_agree = true;
  for (const std::string_view name : names) {
    const outcome found = run(size, points, values.view().slice(0, size.k), name);
    if (name == first) expected = found.labels;
    const bool agrees = found.labels == expected;
    all_agree = all_agree && agrees;
    fmt::print("| {} x {} {}, k={} | {} | {:.4g} | {} |\n", size.rows, size.columns, to_string(size.type),
               size.k, direct ? "direct" : name, found.milliseconds,
               name == first ? "-"
               : agrees      ? "same"
                             : "DIFFERENT");
    std::fflush(stdout);
  }
  return all_agree;
}

bool sweep_target_shapes() {
  const auto shapes = nlohmann::json::parse(std::ifstream(TESSERA_SHAPES));
  bool all_agree = true;
  for (const auto& each : shapes["cuda"])
    if (!each.contains("from_host"))
      all_agree &=
          sweep({each["rows"], each["columns"], parse_dtype(each["type"].get<std::string>()), each["k"]});
  return all_agree;
}

int positive(std::string_view word) {
  int value = 0;
  const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
  if (failure != std::errc{} || end != word.end() || value < 1)
    throw input_error(fmt::format("'{}' is not a whole number from 1 up", word));
  return value;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  if (!words.empty() && words.size() != 5 && words.size() != 6)
    throw input_error("usage: gpu_sweep [ROWS COLUMNS TYPE K ITERATIONS [TUNING]]");

  const gpu_info chip = gpu::describe(resolve({device::cuda()}, nullptr).device.ordinal);
  fmt::print("{} (sm_{}); the first tuning of a shape is the automatic or the named one\n\n", chip.name,
             chip.compute_capability);
  fmt::print("| shape | tuning | ms an iteration | labels |\n| --- | --- | --- | --- |\n");
  const bool all_agree = words.empty() ? sweep_target_shapes()
                                       : sweep({positive(words[0]), positive(words[1]), parse_dtype(words[2]),
                                                positive(words[3]), positive(words[4])},
                                               words.size() == 6 ? words[5] : "");
  return all_agree ? 0 : 2;
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
